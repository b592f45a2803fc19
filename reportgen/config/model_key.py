"""The `model` key: a union of the option classes in the family registry."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Union

from pydantic import BeforeValidator, Discriminator, Tag

from reportgen.config.analysis_names import get_analysis_instructions
from reportgen.config.models.base import ModelOptions
from reportgen.errors import suggest_choice


def normalize_family_name(text: str) -> str:
    """Return the registry key that `text` spells, in any letter case and with spaces or hyphens."""
    return "_".join(text.lower().replace("-", " ").split())


def find_options_class(value: object) -> type[ModelOptions] | None:
    """Return the class of options that the unvalidated `model` value names, if it names one."""
    name = value.get("type") if isinstance(value, dict) else getattr(value, "type", value)
    return OPTION_CLASSES.get(normalize_family_name(str(name)))


def _normalise_options(value: object) -> object:
    """Expand `model: name` to `model: {type: name}`, and validate the name."""
    if isinstance(value, ModelOptions):
        return value
    options = value if isinstance(value, dict) else {"type": value}
    text = str(options.get("type", "linear"))
    if (name := normalize_family_name(text)) not in OPTION_CLASSES:
        hint = get_analysis_instructions(text) or suggest_choice(text, OPTION_CLASSES)
        raise ValueError(f'"{text}" is not a type of model. {hint}')
    return options | {"type": name}


def _get_union_tag(options: ModelOptions | dict[str, str]) -> str:
    name = options.type if isinstance(options, ModelOptions) else options["type"]
    return f"({OPTION_CLASSES[name].__name__})"


# A type checker cannot follow a union that is built at run time. Keeping the registry from it
# also spares it one import cycle through the whole package.
if TYPE_CHECKING:
    OPTION_CLASSES: Mapping[str, type[ModelOptions]]
    AnyModelOptions = ModelOptions
else:
    from reportgen.families import FAMILIES

    OPTION_CLASSES = frozendict({name: entry.options_class for name, entry in FAMILIES.items()})
    _members = [
        Annotated[options_class, Tag(f"({options_class.__name__})")]
        for options_class in dict.fromkeys(OPTION_CLASSES.values())
    ]
    AnyModelOptions = Annotated[
        Union[*_members], Discriminator(_get_union_tag), BeforeValidator(_normalise_options)
    ]
