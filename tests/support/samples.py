"""Small documents of each kind, made in memory."""

import io
import struct
import zipfile

import docx
import openpyxl
from PIL import Image, ImageDraw, ImageFont


def pdf(*pages, title="", encrypted=False, to_unicode=""):
    """Each page is a list of lines."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>"]
    objects.append(f"<< /Title ({title}) /Author (Ada Brenn) /CreationDate (D:20240102030405) >>")
    for lines in pages:
        stream = "BT /F1 11 Tf 14 TL 50 750 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        about = f"/Contents {len(objects)} 0 R /Resources << /Font << /F1 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] {about} >>")
    kids = " ".join(f"{6 + 2 * at} 0 R" for at in range(len(pages)))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    if to_unicode:
        objects.append(f"<< /Length {len(to_unicode)} >>\nstream\n{to_unicode}\nendstream")
        objects[2] = objects[2].replace(">>", f"/ToUnicode {len(objects)} 0 R >>")
    objects.append(f"<< /Filter /Standard /V 1 /R 2 /O ({'o' * 32}) /U ({'u' * 32}) /P -4 >>")
    body, places = "%PDF-1.4\n", []
    for number, text in enumerate(objects, 1):
        places.append(len(body))
        body += f"{number} 0 obj\n{text}\nendobj\n"
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n" + "".join(f"{at:010} 00000 n \n" for at in places)
    lock = f"/Encrypt {len(objects)} 0 R /ID [(a) (a)]" * encrypted
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R /Info 4 0 R {lock} >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode()


def word(*paragraphs, table=()):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    if table:
        for cell, text in zip(document.add_table(1, len(table)).rows[0].cells, table, strict=True):
            cell.text = text
    document.save(out := io.BytesIO())
    return out.getvalue()


def excel(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def picture(lines, size=(900, 300), form="PNG"):
    image = Image.new("RGB", size, "white")
    for at, line in enumerate(lines):
        ImageDraw.Draw(image).text((40, 40 + 60 * at), line, "black", ImageFont.load_default(32))
    image.save(out := io.BytesIO(), form)
    return out.getvalue()


def zipped(parts):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as file:
        for name, data in parts.items():
            file.writestr(name, data)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def claiming(data, size):
    """A ZIP whose directory says that its last part unpacks to this size."""
    at = data.rindex(b"PK\1\2") + 24
    return data[:at] + struct.pack("<I", size) + data[at + 4 :]


def compound(streams):
    """An OLE compound file with up to three streams, each of at most 64 bytes."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return name.ljust(64, b"\0") + struct.pack("<HBB3I36xIQ", len(name), kind, 1, free, right, child, start, size)

    names = sorted(streams, key=lambda name: (len(name), name.upper()))
    entries = [entry("Root Entry", 5, free, 1, 3, 512)]
    entries += [
        entry(name, 2, at + 2 if name != names[-1] else free, free, at, len(streams[name]))
        for at, name in enumerate(names)
    ]
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H10x9I", 0x3E, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, 2, 1, end, 0, 0
    )
    tables = struct.pack("<4I", 0xFFFFFFFD, end, end, end), struct.pack("<I", end) * len(names)
    header, fat, mini = (each.ljust(512, b"\xff") for each in (header, *tables))
    data = b"".join(streams[name].ljust(64, b"\0") for name in names)
    return header + fat + b"".join(entries).ljust(512, b"\0") + mini + data.ljust(512, b"\0")


def locked_office():
    return compound({"EncryptionInfo": b"x", "EncryptedPackage": b"x"})


def text_property(id):
    """A text property's entry in an Outlook message."""
    return struct.pack("<HHI8x", 0x1F, id, 6)
