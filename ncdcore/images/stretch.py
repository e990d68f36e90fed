"""The range of an instrument's values that is shown, from black to white."""

import numpy as np

SAMPLE_SIDE = 512  # Limits are measured on a grid of about so many pixels a side.
TAIL = 1  # per cent of the values at each end that may be hot pixels or glints
FENCE = 0.5  # A value this share of the other values' span beyond them is one.
NOISE_SPAN = 32  # Deviations from black to white, at least: noise alone then stays dark.


def value_range(planes: np.ndarray) -> tuple[float, float]:
    """(H, W, C) -> the darkest and brightest value that is not an outlier. NaN is left out.

    The very lowest and highest value do not count towards the fence, however many pixels have
    them, since an undeclared no-data value (0, -9999, 65535) is one of the two.
    """
    grid = _sampled(planes)
    values = grid[np.isfinite(grid)].astype(np.float64)
    if not values.size:
        return 0.0, 0.0
    least, most = float(values.min()), float(values.max())
    inner = values[(values > least) & (values < most)]
    lower, upper = np.percentile(inner, (TAIL, 100 - TAIL)) if inner.size else (0, 0)
    if not (reach := FENCE * (upper - lower)):
        return least, most
    kept = values[(values >= lower - reach) & (values <= upper + reach)]
    low, high = float(kept.min()), float(kept.max())
    if (low, high) != (least, most):
        low, high = _with_small_objects(grid, low, high, (least, most))
    return low, high


def noise_span(planes: np.ndarray) -> float:
    """The narrowest range in which the noise is not striking, from neighbours' differences."""
    steps = np.abs(np.diff(_sampled(planes), axis=1))
    steps = steps[np.isfinite(steps)]
    # For Gaussian noise the median of those differences is 0.95 deviations.
    return NOISE_SPAN * float(np.median(steps)) if steps.size else 0.0


def stretched(planes: np.ndarray, low: float, high: float) -> np.ndarray:
    """To shares from 0 to 1. NaN stays."""
    return ((planes - low) / (high - low or 1)).clip(0, 1).astype(np.float32)


def _with_small_objects(
    grid: np.ndarray, low: float, high: float, extremes: tuple[float, float]
) -> tuple[float, float]:
    """A few spots on an empty ground lie beyond the fence, which then encloses only noise.

    Unlike hot pixels, they outlast a median filter.
    """
    from scipy.ndimage import median_filter

    if (wanted := noise_span(grid)) <= high - low:
        return low, high
    measured = (grid > extremes[0]) & (grid < extremes[1])
    smooth = median_filter(np.where(measured, grid, (low + high) / 2), (3, 3, 1))
    darkest, brightest = max(smooth.min(), high - wanted), min(smooth.max(), low + wanted)
    return min(low, float(darkest)), max(high, float(brightest))


def _sampled(planes: np.ndarray) -> np.ndarray:
    down, across = (max(1, side // SAMPLE_SIDE) for side in planes.shape[:2])
    return planes[::down, ::across]
