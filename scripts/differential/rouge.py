"""Answers rouge.ts with what google-adk, rouge-score and tokenizers give. JSON in, JSON out."""

import json
import sys
import unicodedata
from importlib.metadata import version

from google.adk.evaluation import final_response_match_v1 as adk
from rouge_score.rouge_scorer import RougeScorer
from tokenizers import Tokenizer

VARIANTS = ["rouge1", "rouge2", "rougeL"]


class Pretrained:
    def __init__(self, name):
        self.tokenizer = Tokenizer.from_pretrained(name)

    def tokenize(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False).tokens


def scores(tokenizer, pairs):
    scorer = RougeScorer(VARIANTS, tokenizer=tokenizer)
    results = (scorer.score(reference, candidate) for candidate, reference in pairs)
    return [[list(result[variant]) for variant in VARIANTS] for result in results]


def is_known(text):
    return all(unicodedata.category(character) != "Cn" for character in text)


job = json.load(sys.stdin)
default = adk._UnicodeAwareTokenizer(use_stemmer=True)
json.dump(
    {
        "versions": {name: version(name) for name in ["google-adk", "rouge-score", "nltk", "tokenizers"]}
        | {"Unicode": unicodedata.unidata_version},
        "stems": [default.tokenize(word) for word in job["words"]],
        # Null for a character that is newer than this Python.
        "characters": [default.tokenize(text) if is_known(text) else None for text in job["characters"]],
        "metric": [list(adk._calculate_rouge_1_scores(*pair)) for pair in job["pairs"]],
        "variants": scores(default, job["pairs"]),
        "pretrained": scores(Pretrained(job["tokenizer"]), job["pairs"]),
    },
    sys.stdout,
)
