"""The Transformer: trained in Keras, decoded by CTranslate2."""
