"""E-mail, as EML or as Outlook's MSG."""

import email
import email.policy
from contextlib import suppress
from datetime import datetime
from email.header import decode_header, make_header
from email.utils import parsedate_to_datetime
from typing import Any

from teamroom.workspace.documents.document import Document, attachments_not_read
from teamroom.workspace.documents.readers import html

HEADERS = ("Subject", "From", "To", "Cc", "Date")


def read_eml(data: bytes, name: str) -> Document:
    message: Any = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    bodies, attached = list[Document](), list[str]()
    _walk(message, name, bodies, attached)
    sent = None
    with suppress(ValueError):
        sent = parsedate_to_datetime(str(message["Date"]))
    return _mail(_headers(message), bodies, attached, sent)


def read_msg(data: bytes, name: str) -> Document:
    from oxmsg import Message

    message = Message.load(data)
    to = ", ".join(each.name or each.email_address for each in message.recipients)
    headers = {
        "Subject": message.subject,
        "From": str(make_header(decode_header(message.sender or ""))),
        "To": to,
        "Date": str(message.sent_date or ""),
    }
    body = (
        html.from_markup(message.html_body)
        if message.html_body
        else Document([(message.body or "").replace("\r\n", "\n")])
    )
    if not body.text.strip():
        body.notices.append("Its body is empty, or is stored only as rich text, which was not read.")
    return _mail(headers, [body], [each.file_name or "a message" for each in message.attachments], message.sent_date)


def _headers(message: Any) -> dict[str, str]:
    return {key: str(message[key] or "") for key in HEADERS}


def _walk(part: Any, name: str, bodies: list[Document], attached: list[str]) -> None:
    """Add a part's text to `bodies`, or its name to `attached`. A forwarded message is read too."""
    kind = part.get_content_type()
    if kind == "message/rfc822":
        bodies.append(_mail(_headers(part.get_content()), [], [], None))
        _walk(part.get_content(), name, bodies, attached)
    elif part.is_multipart():
        parts = list(part.iter_parts())
        if kind == "multipart/alternative":  # the last is the fullest
            parts = [each for each in parts if each.is_multipart() or each.get_content_subtype() in ("plain", "html")][
                -1:
            ]
        for each in parts:
            _walk(each, name, bodies, attached)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        if coding := part["Content-Transfer-Encoding"]:  # with a space after it, base64 would stay as it is
            part.replace_header("Content-Transfer-Encoding", coding.strip())
        text = html.decode(part.get_payload(decode=True), name, part.get_content_charset())
        bodies.append(html.from_markup(text) if kind == "text/html" else Document([text]))
    else:
        attached.append(part.get_filename() or kind)


def _mail(headers: dict[str, str], bodies: list[Document], attached: list[str], sent: datetime | None) -> Document:
    head = "\n".join(f"{key}: {value}" for key, value in headers.items() if value).replace("\0", "")
    document = Document(
        ["\n\n".join([head, *(body.text.strip() for body in bodies)]).strip()],
        title=headers["Subject"],
        author=headers["From"],
        date=sent.date().isoformat() if sent else "",
        notices=[*(notice for body in bodies for notice in body.notices), *attachments_not_read(attached)],
    )
    document.add_tables([table.rows for body in bodies for table in body.tables])
    return document
