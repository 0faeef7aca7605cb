"""Model download, conversion and execution under CTranslate2, which needs no PyTorch."""
