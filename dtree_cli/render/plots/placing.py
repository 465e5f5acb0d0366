"""Place the nodes of a tree side by side, as closely as their widths allow."""

from collections.abc import Mapping

from dtree_cli.analysis.outline import Outline

Contour = list[tuple[float, float]]  # a subtree's left and right edge at each depth, from its root's centre


def centres(outline: Outline, widths: Mapping[int, float], gap: float) -> dict[int, float]:
    """Each subtree moves up to its left siblings' contour, and a parent stands midway above its children."""
    contours: dict[int, Contour] = {}
    offsets = {outline.root: 0.0}
    for node in reversed(outline.nodes):
        below: Contour = []
        children = outline.children.get(node, [])
        for child in children:
            own = contours.pop(child)
            shift = max((placed[1] + gap - new[0] for placed, new in zip(below, own, strict=False)), default=0.0)
            own = [(left + shift, right + shift) for left, right in own]
            shared = [(placed[0], new[1]) for placed, new in zip(below, own, strict=False)]
            below, offsets[child] = shared + below[len(shared) :] + own[len(shared) :], shift
        middle = offsets[children[-1]] / 2 if children else 0.0
        # A branch that is almost upright looks like a mistake.
        middle = next((offsets[child] for child in children if abs(offsets[child] - middle) < gap), middle)
        for child in children:
            offsets[child] -= middle
        contours[node] = [(-widths[node] / 2, widths[node] / 2), *((a - middle, b - middle) for a, b in below)]
    for node in outline.nodes:
        for child in outline.children.get(node, ()):
            offsets[child] += offsets[node]
    return offsets
