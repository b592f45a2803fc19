"""Config schema, YAML loading with line numbers, validation and merging."""
