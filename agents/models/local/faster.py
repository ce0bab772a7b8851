"""Telling whether another build of llama.cpp would run the built-in model faster here, and how to start it."""

import shlex
from pathlib import Path

from teamroom.agents.models.local import defaults, makers

CPU_INFO = Path("/proc/cpuinfo")


def wastes_avx512() -> bool:
    """Whether the processor has AVX-512 and our llama.cpp does not use it. Its wheel is built to run on any x86-64."""
    if not (CPU_INFO.exists() and "avx512f" in CPU_INFO.read_text().split()):
        return False
    import xllamacpp  # slow to load

    return "AVX512 = 1" not in xllamacpp.get_system_info()


def commands(name: str) -> list[str]:
    """The commands that serve this model, or the default one, and use it as we do. Empty until it is downloaded."""
    for repo in [name] if name else defaults.repos(defaults.usable_cores(), defaults.memory()):
        if file := next(defaults.folder(repo).glob("*.gguf"), None):
            card = makers.card(repo)
            words = ["llama-server", "--model", str(file), "--ctx-size", "8192", "--reasoning", "off"]
            for setting, value in card.sampling.items():
                words += [f"--{setting.replace('_', '-')}", f"{value:g}"]
            if card.template:
                words += ["--chat-template-file", str(Path(__file__).with_name(card.template))]
            mode = "" if card.tool_mode == "native" else f" --tool-mode {card.tool_mode}"
            return [shlex.join(words), f"teamroom --model llama-server{mode}"]
    return []
