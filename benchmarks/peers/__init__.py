"""Other frameworks, each in an environment of its own, installed from the package index on first use."""

import json
import os
import subprocess
import sys
from pathlib import Path

from teamroom.workspace.settings import home

LANGCHAIN = [
    "langchain==1.7.1",
    "langchain-openai==1.8.11",
    "langgraph-supervisor==0.0.31",
    "langgraph-checkpoint-sqlite==3.1.2",
]
PEERS = {
    "langgraph-supervisor": ("with_langchain", LANGCHAIN),
    "langchain": ("with_langchain", LANGCHAIN),
    "crewai": ("with_crewai", ["crewai==1.15.30"]),
    "autogen": ("with_autogen", ["autogen-agentchat==0.7.5", "autogen-ext[openai]==0.7.5"]),
    "paper-qa": ("with_paperqa", ["paper-qa==2026.8.12"]),
    "lotus": ("with_lotus", ["lotus-ai==1.2.4", "torch==2.13.0"]),
    "bare": ("with_http", []),
}
"""Each one's script, and its packages."""
PASSED_ON = ("PATH", "LANG", "TEAMROOM_HOME", "XDG_CACHE_HOME")
QUIET = {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_DISABLE_VERSION_CHECK": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
    "ANONYMIZED_TELEMETRY": "false",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}


def python(peer: str) -> Path:
    script, packages = PEERS[peer]
    if not packages:
        return Path(sys.executable)
    folder = home.cache_dir() / "peers" / script
    stamp, program = folder / "installed", folder / "bin/python"
    if not stamp.exists() or stamp.read_text() != " ".join(packages):
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([program, "-m", "pip", "install", "--quiet", *packages], check=True, stdout=sys.stderr)
        stamp.write_text(" ".join(packages))
    return program


def run(peer: str, function: str, order: dict, folder: Path, seconds: float) -> str:
    """Call a function of the peer's script in `folder`, where its output is kept. It sees none of the user's keys."""
    passed_on = {name: value for name, value in os.environ.items() if name in PASSED_ON or name.startswith("HF_HUB")}
    own = {"HOME": str(folder / ".home"), "OPENAI_API_KEY": "none"}
    script = Path(__file__).with_name(f"{PEERS[peer][0]}.py")
    command = [python(peer), script, function, json.dumps(order | {"home": str(Path.home())})]
    (folder / ".home").mkdir(exist_ok=True)
    with (folder / ".log").open("wb") as log:
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=passed_on | own | QUIET,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            return "out of time"
    return "failed" if done.returncode else "done"
