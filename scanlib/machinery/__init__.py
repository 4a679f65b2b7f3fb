"""What makes runs safe to stop, quick to share out and possible to time.

A first reading of the package can skip all of this.
"""
