"""Excel workbooks for tests."""

from openpyxl import Workbook
from openpyxl.styles import Font


def save_workbook(path, *, bold=False, hidden=(), **sheets):
    """Each sheet is a list of rows. With `bold`, its first row is."""
    book = Workbook()
    book.remove(book.active)
    for tab, rows in sheets.items():
        sheet = book.create_sheet(tab)
        sheet.sheet_state = "hidden" if tab in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for cell in sheet[1] if bold else ():
            cell.font = Font(bold=True)
    book.save(path)
    return str(path)
