"""Workbooks put together from their XML, for what openpyxl would not write."""

import io
import zipfile

SHEET = "xl/sheet.xml"


def _links(**targets):
    links = (f'<Relationship Id="{kind}" Type="/{kind}" Target="{target}"/>' for kind, target in targets.items())
    return f"<Relationships>{''.join(links)}</Relationships>"


def parts_with(rows, *, texts=""):
    """Style 1 shows minutes and seconds."""
    return {
        "_rels/.rels": _links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _links(worksheet="sheet.xml", sharedStrings="/xl/texts.xml", styles="styles.xml"),
        "xl/workbook.xml": '<workbook><sheets><sheet name="Cup" r:id="worksheet"/></sheets></workbook>',
        "xl/styles.xml": '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[mm]:ss"/></numFmts>'
        '<cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>',
        "xl/texts.xml": f"<sst>{texts}</sst>",
        SHEET: f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }


def pack(parts, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts.items():
            archive.writestr(zipfile.ZipInfo(name), part, method, compresslevel=1)
    return content.getvalue()
