"""The sign classifier's accuracy and speed on the test photos.

GABARI_DATA=... python benchmarks/classify.py [MODEL]
"""

import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from classifier import analyses
from classifier.datasets import read_dataset
from classifier.evaluation import evaluate
from classifier.images import open_photo
from classifier.model import Classifier


def seconds(repeats, work, *arguments, **options):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main():
    model = Path(sys.argv[1]) if sys.argv[1:] else None
    instances = read_dataset([Path(os.environ["GABARI_DATA"]) / "images" / "boxes.csv"]).instances
    for row in analyses.table(evaluate([model], instances, device="cpu").models):
        print(f"{row['classes']:22} {row['signs']:5} boxes  top-1 {row['top1']:4}%  top-5 {row['top5']:4}%")
    print("Targets for 20 or more instances: top-1 76%, top-5 91%")

    photo = Counter(one.image for one in instances if one.split == "test").most_common(1)[0][0]
    boxes = ([one.box for one in instances if one.image == photo] * 1000)[:1000]
    classifier, image = Classifier.load(model), open_photo(photo)
    print(f"{photo.name}, {image.width} × {image.height}; medians")
    print(
        f"1 box, warm            {1000 * seconds(50, classifier.probabilities, image, boxes[:1]):.1f} ms (20)"
    )
    print(f"1,000 boxes, warm      {seconds(3, classifier.probabilities, image, boxes):.1f} s (8)")
    command = [sys.executable, "-m", "gabari", "classify", photo, *([f"--model={model}"] if model else [])]
    for count, format in ((1, "table"), (1000, "jsonl")):
        words = [*command, f"--format={format}", *(f"--box={box}" for box in boxes[:count])]
        print(f"{count:,} by the command".ljust(23) + f"{seconds(3, subprocess.check_output, words):.1f} s")


if __name__ == "__main__":
    main()
