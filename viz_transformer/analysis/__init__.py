"""Questions put to a finished trace: `scores` finds heads, `maps` reads them, and `comparing` sets two runs side by side."""
