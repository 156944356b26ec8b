"""Finding the common nouns of short English texts: HanTa tags the parts of speech, and BERT the names."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from partlens.progress import Progress, Update, track_batches

NAME_FINDER = "dslim/bert-base-NER"
NAME_FINDER_FILES = ("config.json", "tokenizer_config.json", "vocab.txt", "model.safetensors")
_TOKEN = re.compile(r"[^\W_]+(?:['’]s\b)?|[^\w\s]")
_NOUN_TAGS = ("NN0", "NN1", "NN2")
_LONGEST_TEXT, _LONGEST_WORD = 300, 30  # letters; tagging a word takes time in the square of its length


class Noun(NamedTuple):
    lemma: str
    start: int
    is_head: bool  # "windows" is, in "stained glass windows", and "glass" is not


@cache
def _word_tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    # Given a bare name, it would unpickle a file of that name in the current folder.
    return HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))


def nouns_of(text: str) -> Iterator[Noun]:
    """Names may be among them. The text is tagged in lower case, since titles capitalise any word."""
    tokens = [token for token in _TOKEN.finditer(text[:_LONGEST_TEXT]) if len(token[0]) <= _LONGEST_WORD]
    tagged = _word_tagger().tag_sent([token[0].lower() for token in tokens]) if tokens else []
    following = [tag for _, _, tag in tagged[1:]] + [""]
    for token, (_, lemma, tag), after in zip(tokens, tagged, following, strict=False):
        if tag in _NOUN_TAGS and token[0].isalpha() and len(lemma) > 2:
            yield Noun(lemma, token.start(), after not in _NOUN_TAGS)


def name_spans(texts: Sequence[str], progress: Progress) -> list[list[tuple[int, int]]]:
    """Where each text names a person, a place, an organisation or a work."""
    import torch

    from partlens.models.device import best_device, mixed_precision

    tokenizer, model = load_name_finder(progress)
    device, outside = best_device(), model.config.label2id["O"]
    model.to(device)
    spans: dict[str, list[tuple[int, int]]] = {}
    for batch in track_batches(sorted(texts, key=len), 32, "Telling names from nouns", progress):
        cut = [text[:_LONGEST_TEXT] for text in batch]
        inputs = tokenizer(cut, padding=True, pad_to_multiple_of=8, return_offsets_mapping=True, return_tensors="pt")
        offsets = inputs.pop("offset_mapping")
        with torch.inference_mode(), mixed_precision(device):
            named = model(**inputs.to(device)).logits.argmax(dim=2).cpu() != outside
        for text, its_offsets, its_named in zip(batch, offsets, named, strict=True):
            spans[text] = [(start, end) for start, end in its_offsets[its_named].tolist() if end]
    return [spans[text] for text in texts]


def load_name_finder(progress: Progress) -> tuple[Any, Any]:
    import transformers
    from safetensors import SafetensorError

    from partlens.models.weights import damaged_weights, fetch_weights

    *_, weights = (fetch_weights(NAME_FINDER, name, "the name finder", progress) for name in NAME_FINDER_FILES)
    progress(Update("Loading the name finder"))
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.BertForTokenClassification.from_pretrained(weights.parent)
        return transformers.AutoTokenizer.from_pretrained(weights.parent), model.eval()
    except (OSError, SafetensorError, ValueError) as error:
        raise damaged_weights("the name finder", weights) from error
