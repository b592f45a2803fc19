"""Converting the numbers in which statistical programs store dates and durations."""

import re

import numpy as np
import pyarrow as pa

from reportgen.arrays import FloatArray
from reportgen.data.parsing.cells import Cells, format_duration

_SECONDS_PER_DAY = 86_400
_STATA_AND_SAS_EPOCH = "1960-01-01"
_SPSS_DATE = r"(?:[AEJS]?DATE|QYR|MOYR|WKYR|DATETIME|YMDHMS)[0-9.]*"
_SAS_DATETIME = (
    r"(?:DATETIME|DATEAMPM|MDYAMPM|DT[A-Z]+|[BE]8601D[TNZX]|IS8601D[TN]|NLDATM\w*)[0-9.]*"
)
_SAS_DATE = (
    r"(?:DATE|(?:DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|WEEKDAT[EX]|WORDDAT[EX]"
    r"|JULIAN|YEAR|MONTH|MONNAME|QTR|DAY|DOWNAME|WEEKDAY|(?:[BE]|IS)8601DA|NLDATE\w*|EURDF\w+)[0-9.]*"
)
_SAS_TIME = r"(?:TIME|TIMEAMPM|TOD|HHMM|MMSS|HOUR|(?:[BE]|IS)8601TM)[0-9.]*"
_STATA_MONTHS_PER_PERIOD = {"m": 1, "q": 3, "h": 6}


def convert_dates(seconds: FloatArray, epoch: str = "1970-01-01") -> Cells:
    """Return the dates that are `seconds` after the ISO date `epoch`. NaN gives a blank cell."""
    is_missing = ~np.isfinite(seconds)
    milliseconds = np.round(np.where(is_missing, 0, seconds) * 1_000).astype("timedelta64[ms]")
    return Cells(pa.array(np.datetime64(epoch, "ms") + milliseconds, mask=is_missing))


def convert_durations(seconds: FloatArray) -> Cells:
    """Return `seconds` as cells such as 36:00:00. NaN gives a blank cell."""
    text = (format_duration(value) if np.isfinite(value) else "" for value in seconds.tolist())
    return Cells(pa.array(text, pa.string()), stores_durations=True)


def convert_formatted_times(values: FloatArray, program: str, display_format: str) -> Cells | None:
    """Return `values` as dates or durations if `display_format` shows them so, else None.

    `program` is "spss", "sas" or "stata".
    """
    if program == "stata":
        return _convert_stata_times(values, display_format)
    name = display_format.upper()
    if program == "spss":
        if re.fullmatch(_SPSS_DATE, name):
            return convert_dates(values, "1582-10-14")
        return convert_durations(values) if re.fullmatch("[DM]?TIME[0-9.]*", name) else None
    if re.fullmatch(_SAS_DATETIME, name):
        return convert_dates(values, _STATA_AND_SAS_EPOCH)
    if re.fullmatch(_SAS_DATE, name):
        return convert_dates(values * _SECONDS_PER_DAY, _STATA_AND_SAS_EPOCH)
    return convert_durations(values) if re.fullmatch(_SAS_TIME, name) else None


def _convert_stata_times(values: FloatArray, display_format: str) -> Cells | None:
    """Convert by the rules of Stata's `help datetime`. Years (%ty) stay plain numbers."""
    if not (match := re.fullmatch(r"%-?(?:t([cCdwmqh])|d)(.*)", display_format)):
        return None
    period, details = (match[1] or "d").lower(), match[2]
    if period == "c":
        is_time_only = details and not re.search("CC|YY|DD|NN|Mon|dd|nn", details)
        if is_time_only and not (np.abs(values) > 1_000 * 366 * _SECONDS_PER_DAY).any():
            return convert_durations(values / 1_000)
        return convert_dates(values / 1_000, _STATA_AND_SAS_EPOCH)
    days = values
    if period != "d":
        counts = np.nan_to_num(values).astype(np.int64)
        # Each year has 52 weeks, and the first starts on 1 January.
        months, extra_days = (
            (counts // 52 * 12, counts % 52 * 7)
            if period == "w"
            else (counts * _STATA_MONTHS_PER_PERIOD[period], 0 * counts)
        )
        starts = np.datetime64("1960-01") + months.astype("timedelta64[M]")
        elapsed = starts.astype("datetime64[D]") - np.datetime64(_STATA_AND_SAS_EPOCH)
        days = np.where(np.isnan(values), np.nan, elapsed.astype(np.float64) + extra_days)
    return convert_dates(days * _SECONDS_PER_DAY, _STATA_AND_SAS_EPOCH)
