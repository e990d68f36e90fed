"""Plot accuracy against actions, from files written by `benchmarks.curator --curves`.

    python -m benchmarks.curves OUT.png --careful TASK.json... --erring TASK.json...

Each panel is titled with the name of its careful file.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.curator import TARGET

COLOURS = {"guided": "#0f766e", "rival": "#c2410c"}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("out", type=Path)
    parser.add_argument("--careful", type=Path, nargs="+", required=True)
    parser.add_argument("--erring", type=Path, nargs="+", required=True)
    args = parser.parse_args()
    figure = Figure((3 * len(args.careful), 3.2), layout="constrained")
    panels = figure.subplots(1, len(args.careful), sharey=True, squeeze=False)[0]
    for panel, careful, erring in zip(panels, args.careful, args.erring, strict=True):
        for path, style, note in ((careful, "-", ""), (erring, ":", ", erring")):
            for name, curve in json.loads(path.read_text()).items():
                actions, accuracy = np.array(curve).T
                panel.plot(actions, 100 * accuracy, style, color=COLOURS[name], label=name + note)
        panel.axhline(100 * TARGET, color="grey", linewidth=0.5)
        panel.set(title=careful.stem, xlabel="actions", ylim=(60, 97))
    panels[0].set_ylabel("% correct, simulated")
    panels[0].legend(frameon=False)
    figure.savefig(args.out, dpi=110)


if __name__ == "__main__":
    main()
