"""A bare loop that posts its requests as they are with the HTTP client, and stores nothing but the tool's files."""

import json

import httpx2
import kit


def loop() -> str:
    parameters = {"type": "object", "properties": {name: {"type": "string"} for name in ("file_name", "content")}}
    tools = [{"type": "function", "function": {"name": "write_document", "parameters": parameters}}]
    messages = [{"role": "user", "content": kit.WRITES}]
    with httpx2.Client(base_url=kit.ORDER["url"]) as client:
        while True:
            response = client.post(
                "/chat/completions", json={"model": "scripted", "messages": messages, "tools": tools}
            )
            message = response.raise_for_status().json()["choices"][0]["message"]
            if not message.get("tool_calls"):
                return message["content"]
            messages.append(message)
            for call in message["tool_calls"]:
                result = kit.write_document(**json.loads(call["function"]["arguments"]))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})


kit.main(globals())
