"""A DeBERTa classifier with a few random weights, in the files that the real one has."""

import json

import numpy as np

WIDTH, HEADS, BUCKETS, LONGEST, LAYERS = 16, 2, 8, 128, 2
LABELS = ("entailment", "neutral", "contradiction")
WORDS = ["[UNK]", "[CLS]", "[SEP]", "lighthouse", "built", "in", "1871", "by", "Ada", "Brenn", "."]


def weights(leaning=None):
    """With a `leaning`, the classifier always gives that label."""
    chance = np.random.default_rng(0)
    dense = {"pooler.dense": WIDTH, "classifier": len(LABELS)}
    norms = ["deberta.embeddings", "deberta.encoder"]
    for layer in (f"deberta.encoder.layer.{number}" for number in range(LAYERS)):
        dense |= {f"{layer}.attention.self.{part}_proj": WIDTH for part in ("query", "key", "value")}
        dense |= {f"{layer}.{part}.dense": WIDTH for part in ("attention.output", "intermediate", "output")}
        norms += [f"{layer}.attention.output", f"{layer}.output"]
    shapes = {"deberta.embeddings.word_embeddings.weight": (len(WORDS), WIDTH)}
    shapes["deberta.encoder.rel_embeddings.weight"] = (2 * BUCKETS, WIDTH)
    for name, size in dense.items():
        shapes |= {f"{name}.weight": (size, WIDTH), f"{name}.bias": (size,)}
    made = {name: chance.normal(0, 0.4, shape) for name, shape in shapes.items()}
    for name in norms:
        made[f"{name}.LayerNorm.weight"] = chance.normal(1, 0.1, WIDTH)
        made[f"{name}.LayerNorm.bias"] = chance.normal(0, 0.1, WIDTH)
    if leaning:
        made["classifier.bias"][LABELS.index(leaning)] = 30
    return made


def files(leaning=None):
    header, data = {}, b""
    for name, values in weights(leaning).items():
        raw = values.astype("<f2").tobytes()
        header[name] = {"dtype": "F16", "shape": values.shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    head = json.dumps(header).encode()
    config = {
        "model_type": "deberta-v2",
        "id2label": dict(enumerate(LABELS)),
        "vocab_size": len(WORDS),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "pooler_hidden_size": WIDTH,
        "num_attention_heads": HEADS,
        "num_hidden_layers": LAYERS,
        "layer_norm_eps": 1e-7,
        "max_position_embeddings": LONGEST,
        "position_buckets": BUCKETS,
        "position_biased_input": False,
        "relative_attention": True,
        "share_att_key": True,
        "pos_att_type": ["p2c", "c2p"],
        "norm_rel_ebd": "layer_norm",
    }
    tokenizer = {
        "model": {"type": "WordLevel", "vocab": {word: id for id, word in enumerate(WORDS)}, "unk_token": "[UNK]"},
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": len(head).to_bytes(8, "little") + head + data,
    }
