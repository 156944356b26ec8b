"""CLIP's tokens, and the words that they spell."""

from functools import cache
from typing import NamedTuple

import open_clip

MOST_TOKENS = 77  # with the marks for start and end


class Word(NamedTuple):
    text: str
    tokens: slice  # its rows in a text's features


@cache
def _tokenizer() -> open_clip.SimpleTokenizer:
    return open_clip.SimpleTokenizer()


def token_ids(text: str) -> list[int]:
    """With the marks for start and end, and no more than CLIP reads."""
    tokenizer = _tokenizer()
    return [tokenizer.sot_token_id, *tokenizer.encode(text)[: MOST_TOKENS - 2], tokenizer.eot_token_id]


def is_cut(text: str) -> bool:
    return len(_tokenizer().encode(text)) > MOST_TOKENS - 2


def words_of(text: str) -> list[Word]:
    """The words and punctuation that CLIP reads, in lower case. One more row follows them, for the whole text."""
    tokenizer, ids, words, start = _tokenizer(), token_ids(text)[1:-1], [], 0
    for end, token in enumerate(ids, 1):
        if tokenizer.decoder[token].endswith("</w>") or end == len(ids):
            words.append(Word(tokenizer.decode(ids[start:end], stop_at_eos=False).strip(), slice(start, end)))
            start = end
    return words
