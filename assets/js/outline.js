// The corners of one of plotly's selections, in the map's own coordinates.

export function corners({ path, x0, x1, y0, y1 }) {
  if (!path)
    return [
      [x0, y0],
      [x1, y0],
      [x1, y1],
      [x0, y1],
    ];
  const rings = path
    .split("M")
    .slice(1)
    .map((ring) =>
      ring
        .replace("Z", "")
        .split("L")
        .map((corner) => corner.split(",").map(Number)),
    );
  // Each ring is reached from the first corner and left the same way, which encloses nothing more.
  return rings.flatMap((ring) => [...ring, ring[0], rings[0][0]]);
}
