"""What YOLO-World is asked to look for."""

from collections.abc import Iterable

from xvad_engine.errors import InputError, printable

MAX_PROMPTS, MAX_LENGTH = 200, 100

# Appendix C
PAPER_PROMPTS = (
    *("person", "person lying on the ground", "person wearing a face mask", "person wearing a balaclava"),
    *("person wearing a helmet", "group of people"),
    *("bicycle", "motorcycle", "scooter", "skateboard", "car", "bus", "truck"),
    *("gun", "pistol", "rifle", "knife", "machete", "axe", "hammer", "baseball bat", "crowbar", "scissors"),
    *("backpack", "handbag", "suitcase", "abandoned bag", "cardboard box"),
    *("fire", "smoke", "dog"),
)


def clean_prompts(prompts: Iterable[str]) -> tuple[str, ...]:
    """Without blanks or repeats. None at all means the paper's."""
    cleaned = tuple(
        dict.fromkeys(printable(" ".join(prompt.split())) for prompt in prompts if prompt.strip())
    )
    if len(cleaned) > MAX_PROMPTS or any(len(prompt) > MAX_LENGTH for prompt in cleaned):
        remedy = f"Give at most {MAX_PROMPTS}, each of at most {MAX_LENGTH} characters"
        raise InputError("The prompts", "there are too many, or one is too long", remedy)
    return cleaned or PAPER_PROMPTS
