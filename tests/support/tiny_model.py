"""A Llama with random weights, small enough to make on the spot, and a Hugging Face on loopback to serve it."""

import hashlib
import json

import numpy as np

from tests.support import loopback

WIDTH = 64


def files():
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    tokens = [*map(chr, printable), *map(chr, range(256, 512 - len(printable))), "ab", "<|im_start|>", "<|im_end|>"]
    shapes = {"model.embed_tokens": (len(tokens), WIDTH), "model.norm": (WIDTH,)}
    for part in ("self_attn.q", "self_attn.k", "self_attn.v", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"):
        shapes[f"model.layers.0.{part}_proj"] = (WIDTH, WIDTH)
    for part in ("input", "post_attention"):
        shapes[f"model.layers.0.{part}_layernorm"] = (WIDTH,)
    header, data, chance = {}, b"", np.random.default_rng(0)
    for name, shape in shapes.items():
        raw = (chance.normal(0, 0.1, shape).astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        header[f"{name}.weight"] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    head = json.dumps(header).encode()
    config = {
        "model_type": "llama",
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_attention_heads": 2,
        "num_hidden_layers": 1,
        "max_position_embeddings": 8192,
        "rms_norm_eps": 1e-5,
        "vocab_size": len(tokens),
    }
    tokenizer = {
        "model": {"type": "BPE", "vocab": {token: id for id, token in enumerate(tokens)}, "merges": ["a b"]},
        "added_tokens": [{"id": id, "content": tokens[id], "special": True} for id in (257, 258)],
        "pre_tokenizer": {"type": "ByteLevel"},
    }
    template = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    marks = {"bos_token": "<|im_start|>", "eos_token": "<|im_end|>", "chat_template": template}
    texts = {"config.json": config, "tokenizer.json": tokenizer, "tokenizer_config.json": marks}
    weights = {"model.safetensors": len(head).to_bytes(8, "little") + head + data}
    return {name: json.dumps(value).encode() for name, value in texts.items()} | weights


class Hub(loopback.Server):
    """Has one repo, test/tiny. `mangle` may change the bytes of each download."""

    def __init__(self):
        super().__init__(_Handler)
        self.files, self.downloads, self.mangle = files(), [], lambda name, data: data
        self.url = self.origin


class _Handler(loopback.Handler):
    def do_GET(self):
        name, start = self.path.rpartition("/")[2], int(self.headers.get("Range", "bytes=0-")[6:-1])
        if "test/tiny" not in self.path:
            self.send_error(403)
            return
        listing = {"id": "test/tiny", "siblings": [{"rfilename": name} for name in self.server.files]}
        data = json.dumps(listing).encode() if self.path.startswith("/api/") else self.server.files[name]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(data) - start))
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        if self.command == "GET":
            self.server.downloads.append((name, start))
            self.wfile.write(self.server.mangle(name, data[start:]))

    do_HEAD = do_GET
