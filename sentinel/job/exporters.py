"""Items as `-o items.csv` writes them."""

import csv
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from scrapy import Field
from scrapy.exporters import CsvItemExporter

from sentinel.services.review.export import _cell


class SpreadsheetExporter(CsvItemExporter):
    """Cells as in `sentinel export`: lists are JSON, and crawled text is never a formula."""

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **{"quoting": csv.QUOTE_ALL, **options})

    def serialize_field(self, field: Mapping[str, Any] | Field, name: str, value: Any) -> Any:
        return _cell(value)
