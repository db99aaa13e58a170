"""The systems and experiments of two papers, on any release. Nothing else in `modelserver` imports this.

Tagging: Khanal, Traskowsky and Caragea, "Identification of Fine-Grained Location Mentions in Crisis Tweets".
Linking: Suwaileh, Elsayed and Imran, "IDRISI-D".
"""
