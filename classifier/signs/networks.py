"""The networks, the ImageNet weights that they start from, and the device that they run on."""

import copy

import safetensors.torch
import torch
from torch import Tensor, nn

from classifier.signs.efficientnet import FEATURES, EfficientNet, Layers
from classifier.signs.recipes import ARCHITECTURES, Recipe
from indexer.core.errors import GabariError, InputError
from indexer.core.hints import Hint


class SignNetwork(nn.Module):
    """A body that turns a crop into features, and a head that scores the signs."""

    def __init__(self, recipe: Recipe, classes: int) -> None:
        super().__init__()
        architecture, channels, drop_path = recipe.architecture, len(recipe.frame.mode), recipe.drop_path
        self.source = ARCHITECTURES[architecture]
        self.body: nn.Module
        if architecture.startswith("efficientnet"):
            self.body, features = EfficientNet(channels, drop_path), FEATURES
            if architecture.endswith("short"):
                self.body.shorten()
        else:
            import timm

            self.body = timm.create_model(
                self.source, in_chans=channels, num_classes=0, drop_path_rate=drop_path
            )
            features = self.body.num_features  # type: ignore[assignment]
        self.head = nn.Linear(features, classes)

    def forward(self, crops: Tensor) -> Tensor:
        scores: Tensor = self.head(self.body(crops))
        return scores

    def start_from_imagenet(self) -> None:
        weights = imagenet_weights(self.source)
        with torch.no_grad():
            for name, ours in self.body.state_dict().items():
                # Only the first layer differs in shape: grey is the three colours at once.
                ours.copy_(weights[name] if weights[name].shape == ours.shape else weights[name].sum(1, True))


class SignInference(nn.Module):
    """A finished copy of a network: crops' bytes in, their features and the signs' scores out."""

    def __init__(self, network: SignNetwork, *, fused: bool = True) -> None:
        super().__init__()
        self.network = copy.deepcopy(network).eval()
        for module in list(self.network.modules()):
            if fused and isinstance(module, Layers):
                module.fuse()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        features = self.network.body(standardised(pixels))
        return features, self.network.head(features)


def standardised(pixels: Tensor) -> Tensor:
    """Each crop with mean 0 and deviation 1, so that neither exposure nor the clay's colour matters."""
    deviation, mean = torch.std_mean(pixels.float(), dim=(1, 2, 3), keepdim=True)
    return ((pixels - mean) / (deviation + 1e-4)).contiguous(memory_format=torch.channels_last)


def imagenet_weights(source: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        return safetensors.torch.load_file(hf_hub_download(f"timm/{source}", "model.safetensors"))
    except OSError:
        raise GabariError(
            f"the ImageNet weights timm/{source} could not be fetched from Hugging Face",
            Hint(
                "Connect to the internet, fine-tune a model, or train from random weights.",
                terminal="Connect to the internet, use `gabari model finetune`, "
                "or train with --no-pretrained.",
            ),
        ) from None


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    usable = [kind for kind in present if present[kind]]
    if name.lower() not in ("auto", *usable):
        raise InputError(f'this machine has no device "{name}"', f"Choose one of: auto, {', '.join(usable)}.")
    return torch.device(usable[0] if name.lower() == "auto" else name.lower())
