TITLES = {
    "cohen_kappa": "Cohen’s kappa",
    "pairwise_f1": "Pairwise F1",
    "kappa_without_o": "Kappa without O",
    "krippendorff_alpha": "Krippendorff’s alpha",
    "toponym_agreement": "Same place",
    "toponym_agreement_where_found": "Same place, if both found one",
}
