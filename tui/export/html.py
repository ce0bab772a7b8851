"""An export as one HTML file, which loads nothing and runs nothing."""

from html import escape
from pathlib import Path
from string import Template

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import paper, pictures
from teamroom.tui.export.bibliography import Entry
from teamroom.tui.export.contents import Contents
from teamroom.tui.export.figures import Figure
from teamroom.workspace.citations import marking
from teamroom.workspace.text.wording import printable


def write(contents: Contents) -> bytes:
    made = paper.of(contents)
    parts = [_figure(made, each) if isinstance(each, Figure) else _html(made, each) for each in made.blocks]
    if entries := "".join(map(_entry, made.bibliography.entries)):
        tag = "ol" if made.bibliography.style == "numbered" else "ul"
        parts.append(f'<h2>{marking.HEADING}</h2>\n<{tag} class="references">{entries}</{tag}>')
    page = Template(Path(__file__).with_name("page.txt").read_text(encoding="utf-8"))
    return page.substitute(
        title=escape(made.title), way="rtl" if made.is_rtl else "ltr", body="\n".join(parts)
    ).encode()


def _figure(made: paper.Paper, figure: Figure) -> str:
    caption = f"<figcaption>{_html(made, words)}</figcaption>" if (words := paper.caption(figure)) else ""
    return f"<figure>{pictures.svg(figure.chart)}{caption}</figure>"


def _html(made: paper.Paper, node: SyntaxTreeNode) -> str:
    inner = "".join(_html(made, each) for each in node.children)
    match node.type:
        case "root" | "inline":
            return inner
        case "text":
            return "".join(
                f"<mark>{escape(text)}</mark>" if flag else escape(text) for text, flag in paper.flagged(node)
            )
        case "softbreak" | "hardbreak" | "hr":
            return f"<{node.tag}>\n"
        case "code_inline":
            return f"<code>{escape(node.content)}</code>"
        case "fence" | "code_block":
            return f"<pre><code>{escape(node.content)}</code></pre>\n"
        case "link":
            is_live = paper.is_web(node) or made.cited_by(node) is not None
            return f'<a href="{escape(str(node.attrs["href"]))}">{inner}</a>' if is_live else inner
        case "paragraph" if node.hidden:
            return inner
    attributes = "".join(f' {name}="{escape(str(value))}"' for name, value in node.attrs.items())
    return f"<{node.tag}{attributes}>{inner}</{node.tag}>" + "\n" * node.block


def _entry(entry: Entry) -> str:
    """A document, and folded under it the words that were quoted from it. A link to one opens the fold."""
    text, place = escape(entry.lead), escape(entry.place)
    link = f'<a href="{place}">{place}</a>' if entry.place.startswith(("http://", "https://")) else place
    quoted = "".join(
        f'<blockquote id="{_text(each.id)}">{_text(each.text)}<footer>{_text(each.location)}</footer></blockquote>'
        for each in entry.passages
    )
    return f"<li>{text}{link}{escape(entry.remarks)}<details><summary>Quoted words</summary>{quoted}</details></li>\n"


def _text(text: str) -> str:
    return escape(printable(text))
