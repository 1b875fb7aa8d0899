"""usage: gpt2.py [PROMPT [TOKENS]]

Continues a prompt with GPT-2 in NumPy, as `warpforth-gpt2` does by default: in f32, with a cache of
keys and values, taking the likeliest token. Prints the text and the time for a token.
"""

import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

MODEL = "openai-community/gpt2"


class Gpt2:
    def __init__(self, context: int) -> None:
        config = json.loads(Path(hf_hub_download(MODEL, "config.json")).read_text())
        self.weights = load_file(hf_hub_download(MODEL, "model.safetensors"))
        self.heads = config["n_head"]
        shape = (config["n_layer"], 2, self.heads, context, config["n_embd"] // self.heads)
        self.cache = np.zeros(shape, np.float32)

    def next_token(self, token: int, position: int) -> int:
        x = self.weights["wte.weight"][token] + self.weights["wpe.weight"][position]
        for index, cache in enumerate(self.cache):
            layer = f"h.{index}"
            qkv = self.dense(f"{layer}.attn.c_attn", self.normalise(f"{layer}.ln_1", x))
            attended = self.attend(qkv, cache[:, :, : position + 1])
            x = x + self.dense(f"{layer}.attn.c_proj", attended)
            wide = self.dense(f"{layer}.mlp.c_fc", self.normalise(f"{layer}.ln_2", x))
            x = x + self.dense(f"{layer}.mlp.c_proj", gelu(wide))
        return int(np.argmax(self.weights["wte.weight"] @ self.normalise("ln_f", x)))

    def attend(self, qkv: np.ndarray, cache: np.ndarray) -> np.ndarray:
        keys, values = cache
        query, keys[:, -1], values[:, -1] = qkv.reshape(3, self.heads, -1)
        scores = query[:, None] @ keys.transpose(0, 2, 1) / query.shape[1] ** 0.5
        weights = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (weights @ values / weights.sum(axis=2, keepdims=True)).reshape(-1)

    def dense(self, name: str, x: np.ndarray) -> np.ndarray:
        return x @ self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]

    def normalise(self, name: str, x: np.ndarray) -> np.ndarray:
        standard = (x - x.mean()) / np.sqrt(x.var() + np.float32(1e-5))
        return standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def gelu(x: np.ndarray) -> np.ndarray:
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))


def main(prompt: str = "Hello, my name is", count: str = "20") -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokens = tokenizer.encode(prompt).ids
    length = len(tokens) + int(count)
    model = Gpt2(length)
    for position, token in enumerate(tokens[:-1]):
        model.next_token(token, position)

    wall, cpu = [], []
    while len(tokens) < length:
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        tokens.append(model.next_token(tokens[-1], len(tokens) - 1))
        wall.append(1e3 * (time.perf_counter() - wall_start))
        cpu.append(1e3 * (time.process_time() - cpu_start))
    print(tokenizer.decode(tokens), end="\n\n")
    for clock, times in ("wall", wall), ("CPU", cpu):
        median = statistics.median(times)
        print(f"{clock} time for a token: median {median:.1f} ms, least {min(times):.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
