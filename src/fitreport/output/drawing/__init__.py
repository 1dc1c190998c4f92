"""Charts to PNG, on matplotlib's Agg renderer.

Charts arrive with their ticks and limits decided, so they are drawn on the renderer directly.
That needs one pass, where building Axes and Tick objects and laying them out takes several.
"""

from fitreport.output.drawing.layout import draw

__all__ = ["draw"]
