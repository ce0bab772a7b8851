"""The baseline: one call, with the request as the only message and the server's own sampling."""

import httpx2

LONGEST = 1200
"""Tokens, as teamroom allows a small model."""


def answer(prompt: str, url: str, model: str, key: str) -> dict:
    body = {"model": model, "messages": [{"role": "user", "content": prompt}], "max_tokens": LONGEST}
    headers = {"Authorization": f"Bearer {key or 'none'}"}
    reply = httpx2.post(f"{url}/chat/completions", json=body, headers=headers, timeout=None).raise_for_status().json()
    usage = reply["usage"]
    tokens = {"prompt": usage["prompt_tokens"], "output": usage["completion_tokens"]}
    return {"status": "done", "answer": reply["choices"][0]["message"]["content"].strip(), "calls": 1} | tokens
