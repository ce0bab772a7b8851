"""LOTUS's `sem_extract` over a folder of documents, with its defaults and as many calls at once as teamroom makes."""

import json
from pathlib import Path

import kit
import lotus
import pandas as pd
from lotus.models import LM


def _extract() -> str:
    name, url, at_once = f"openai/{kit.ORDER['model']}", kit.ORDER["url"], kit.ORDER["parallel"]
    model = LM(name, api_base=url, api_key=kit.ORDER["key"] or "none", max_batch_size=at_once, timeout=3600)
    lotus.settings.configure(lm=model)
    paths, columns = sorted(Path(kit.ORDER["sources"]).iterdir()), kit.ORDER["columns"]
    documents = pd.DataFrame({"receipt": [path.read_text("utf-8") for path in paths]})
    table = documents.sem_extract(["receipt"], columns).reindex(columns=list(columns))
    rows = dict(zip((path.name for path in paths), json.loads(table.to_json(orient="values")), strict=True))
    used = model.stats.physical_usage
    tokens = {"input_tokens": used.prompt_tokens, "output_tokens": used.completion_tokens}
    return json.dumps({"rows": rows, "cached_tokens": used.cached_prompt_tokens, **tokens})


kit.main({"extract": _extract})
