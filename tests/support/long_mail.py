"""Messages whose text lies past their first 32 KB."""

import base64

from athenad.domain.mail import START_BYTES

WORDS = "Your parcel is waiting at the harbour office."
STYLE = "<style>\r\n" + ".wide { margin: 0 auto; }\r\n" * (START_BYTES // 20) + "</style>"


def part(kind, body, head=""):
    return f"Content-Type: {kind}\r\n{head}\r\n{body}"


def multipart(kind, *parts):
    inside = "".join(f"--{kind}\r\n{one}\r\n" for one in parts)
    return part(f"multipart/{kind}; boundary={kind}", f"{inside}--{kind}--\r\n")


def encoded(kind, content, head=""):
    lines = base64.encodebytes(content).decode().replace("\n", "\r\n")
    return part(kind, lines, f"{head}Content-Transfer-Encoding: base64\r\n")


def picture(disposition="inline"):
    return encoded("image/png", bytes(START_BYTES), f"Content-Disposition: {disposition}\r\n")


def styled(text=WORDS):
    return part("text/html", f"<html><head>{STYLE}</head><body><p>{text}</p></body></html>")


def message(content, number=0):
    head = f"From: post@example.org\r\nSubject: Notice\r\nMessage-ID: <long{number}@example.org>\r\n"
    return f"{head}Date: Mon, 2 Mar 2026 09:30:00 +0000\r\nMIME-Version: 1.0\r\n{content}".encode()
