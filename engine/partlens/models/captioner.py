"""A vision-language model from the hub or a folder, run through transformers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from partlens.errors import ModelError

_LONGEST_ANSWER = 48  # tokens


def load_captioner(name: str) -> Callable[[np.ndarray, str], str]:
    """A function that answers a question about an (H, W, 3) uint8 picture, the same way every time."""
    import torch  # here, since most builds use no model and these take seconds
    import transformers

    from partlens.models.device import best_device

    device = best_device()
    precision = "auto" if device.type == "cuda" else torch.float32
    try:
        processor = transformers.AutoProcessor.from_pretrained(name, trust_remote_code=False)
        model: Any = transformers.AutoModelForImageTextToText.from_pretrained(
            name, dtype=precision, use_safetensors=True, trust_remote_code=False
        )
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"'{name}' could not be loaded as a vision-language model: {cause}") from error
    model.to(device)
    processor.image_processor.do_image_splitting = False  # a view has no finer detail for extra tiles to show

    def ask(picture: np.ndarray, question: str) -> str:
        content = [{"type": "image", "image": Image.fromarray(picture)}, {"type": "text", "text": question}]
        inputs = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(device, model.dtype)
        tokens = model.generate(**inputs, max_new_tokens=_LONGEST_ANSWER, do_sample=False)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True).strip()

    return ask
