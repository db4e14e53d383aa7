"""The label formats by name. Kept apart from their code, so that listing them loads none of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    media_type: str
    # Whether one file can hold the rows of several recordings.
    names_files: bool = False
    # Whether times count from each period's kick-off.
    has_periods: bool = False
    is_text: bool = True


_JSON = "application/json"
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

FORMATS: dict[str, Format] = {
    "csv": Format("SADC CSV", ".csv", "text/csv", names_files=True),
    "processed": Format("Processed CSV (Event / No event)", ".csv", "text/csv", names_files=True),
    "xlsx": Format("Excel workbook", ".xlsx", _WORKBOOK, names_files=True, is_text=False),
    "json": Format("SADC JSON", ".json", _JSON, names_files=True),
    "sportscode": Format("Sportscode XML", ".xml", "application/xml"),
    "audacity": Format("Audacity labels", ".txt", "text/plain"),
    "label-studio": Format("Label Studio JSON", ".json", _JSON, names_files=True),
    "soccernet": Format("SoccerNet labels", ".json", _JSON, has_periods=True),
    "soccernet-predictions": Format("SoccerNet predictions", ".json", _JSON, has_periods=True),
}

LABEL_SUFFIXES = frozenset({".tsv", *(form.suffix for form in FORMATS.values())})
