"""D-HGN's graph layer as an adapter on a pretrained T5."""
