"""The models that we know: their makers' settings and files, and how each is best run."""

from dataclasses import dataclass, field
from pathlib import Path

from teamroom.workspace.journal.events import ToolMode

LARGER = "Qwen/Qwen3-4B-GGUF"
SMALLER = "HuggingFaceTB/SmolLM3-3B"
SMALLEST = "HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class Card:
    """How a known model is best run."""

    sampling: dict[str, float] = field(default_factory=dict)
    """The sampling settings that its maker advises, by llama.cpp's names."""
    gguf: str | None = None
    """The repo of ready-made files, which spare the larger download and the conversion."""
    template: str | None = None
    """A chat template beside this file, in place of the model's own."""
    tool_mode: ToolMode = "native"
    """The tool mode that measures best, where its template allows a choice."""
    gigabytes: float = 0
    """The size of its ready-made file."""

    def chat_template(self) -> str:
        return Path(__file__).with_name(self.template).read_text(encoding="utf-8") if self.template else ""


CARDS = {
    LARGER: Card({"temp": 0.7, "top_p": 0.8, "top_k": 20, "min_p": 0}, gigabytes=2.5),
    SMALLER: Card({"temp": 0.6, "top_p": 0.95}, "ggml-org/SmolLM3-3B-GGUF", "smollm3.jinja", "schema", gigabytes=1.9),
    SMALLEST: Card({"temp": 0.2, "top_p": 0.9}, "HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF", gigabytes=1.1),
    "ibm-granite/granite-3.3-2b-instruct": Card({"temp": 0}, "ibm-granite/granite-3.3-2b-instruct-GGUF"),
}


def card(repo: str) -> Card:
    return CARDS.get(repo, Card())
