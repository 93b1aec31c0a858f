"""The one browser component (overview, heatmap and arithmetic), for the page, notebooks and HTML files."""
