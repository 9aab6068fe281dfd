"""YOLO-World and CLIP with random weights, in files laid out as the released ones are."""

import json

import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import CLIPConfig, CLIPModel

from xvad_engine.objects.yolo_world import import_ultralytics


def write_models(folder):
    """Gives the variables that name them."""
    torch.manual_seed(0)
    model = import_ultralytics().YOLOWorld("yolov8m-worldv2.yaml").model
    with torch.no_grad():
        for module in model.modules():
            if isinstance(module, torch.nn.BatchNorm2d):
                module.momentum = 1  # one pass then keeps a random network's signal from fading to nothing
        model.train()(torch.rand(1, 3, 160, 160))
        for head in model.model[-1].cv4:
            head.bias.fill_(-2)
    torch.save(
        {"model": model.eval().half(), "train_args": {"task": "detect"}}, folder / "yolov8m-worldv2.pt"
    )

    clip = folder / "clip"
    alphabet = sorted(ByteLevel.alphabet())
    tokens = [*alphabet, *(f"{letter}</w>" for letter in alphabet), "<|startoftext|>", "<|endoftext|>"]
    small = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    # The released file gives the end token's id as 2, which Transformers reads as "the largest id".
    text = small | {"vocab_size": len(tokens), "bos_token_id": 0, "eos_token_id": 2}
    config = CLIPConfig(text_config=text, vision_config=small, projection_dim=512)
    config.save_pretrained(clip)
    torch.save(CLIPModel(config).state_dict(), clip / "pytorch_model.bin")
    (clip / "vocab.json").write_text(json.dumps({token: index for index, token in enumerate(tokens)}))
    (clip / "merges.txt").write_text("#version: 0.2\n")
    (clip / "tokenizer_config.json").write_text('{"pad_token": "<|endoftext|>", "model_max_length": 77}')
    return {"XVAD_YOLO_WORLD_WEIGHTS": folder / "yolov8m-worldv2.pt", "XVAD_CLIP_WEIGHTS": clip}
