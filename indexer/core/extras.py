"""The optional parts of an installation, and how to get one that is missing."""

from indexer.core.errors import GabariError

PHOTO_MODULES = ("onnxruntime", "pillow_heif", "safetensors")
TRAINING_MODULES = ("huggingface_hub", "sklearn", "timm", "torch", "torchvision")


def how_to_install(extra: str) -> str:
    return f'In gabari\'s folder, run: pip install ".[{extra}]". docs/install.md has the other ways.'


def missing_extra(module: str | None) -> GabariError | None:
    """What to tell a user who lacks this module, or None if no extra has it."""
    package = (module or "").partition(".")[0]
    if package in PHOTO_MODULES:
        return GabariError("reading photos needs the photos extra", how_to_install("photos"))
    if package in TRAINING_MODULES:
        return GabariError(
            "training or plotting a model, or using one that you trained, needs the vision extra",
            how_to_install("vision"),
        )
    return None
