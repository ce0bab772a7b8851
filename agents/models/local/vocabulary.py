"""A model's tokenizer and chat template, in GGUF's terms."""

import json
from pathlib import Path
from typing import Any

import gguf
from gguf import TokenType

from teamroom.workspace.errors import Problem


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    if tokenizer["model"]["type"] != "BPE":
        raise Problem("This model's tokenizer is not BPE, so it cannot be converted. Choose a GGUF repo.")
    pieces = tokenizer["model"].get("byte_fallback", False)
    tokens = [f"[PAD{number}]" for number in range(config["vocab_size"])]
    kinds = [TokenType.UNUSED] * len(tokens)
    for token, number in tokenizer["model"]["vocab"].items():
        is_byte = pieces and len(token) == 6 and token.startswith("<0x")
        tokens[number], kinds[number] = token, TokenType.BYTE if is_byte else TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        if added["id"] < len(tokens):
            tokens[added["id"]] = added["content"]
            kinds[added["id"]] = TokenType.CONTROL if added["special"] else TokenType.USER_DEFINED
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    if pieces:
        # SentencePiece numbers its pieces in the order of their merging, which is all that scores decide.
        writer.add_tokenizer_model("llama")
        writer.add_token_scores([-float(number) for number in range(len(tokens))])
    else:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("refact" if config["model_type"] == "granite" else _splitter(tokenizer))
    gguf.SpecialVocab(folder, load_merges=not pieces, n_vocab=len(tokens)).add_to_gguf(writer, quiet=True)


def _splitter(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way that text is cut before merging."""
    rule = tokenizer.get("pre_tokenizer") or {}
    stages = rule.get("pretokenizers", [rule])
    kinds = [stage.get("type") for stage in stages]
    if kinds == ["Digits", "ByteLevel"]:
        return "smollm"
    if kinds == ["ByteLevel"]:
        return "gpt-2"
    if kinds == ["Split", "ByteLevel"] and r"\p{N}{1,3}" in stages[0]["pattern"].get("Regex", ""):
        return "llama-bpe"
    raise Problem("This model cuts text in a way that cannot be converted. Choose a GGUF repo.")
