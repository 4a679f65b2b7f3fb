"""A pretrained network on SCAN and GeoQuery. Does it compose, or does it spell?"""
