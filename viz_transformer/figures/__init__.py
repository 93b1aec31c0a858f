"""Arrays → Plotly figures.

A figure is Plotly's plain `{"data": …, "layout": …}`, which `plotly.graph_objects.Figure` accepts.
Building that object would validate every property, and take longer than the forward pass.
"""
