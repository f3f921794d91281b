T = dict(
    var_uses=3,
    var_p=0.01,
    vary0=0.18,
    nov=1.5,
    vary=0.7,
    varymin=0.02,
    elastic=0.2,
    skipd=0.3,
    same=0.04,
    n1=0.82,
    n2=0.1,
    n3=0.03,
    lost=0.04,
    short=0.5,
    rowpen=0.5,
    prior=0.5,
)
T.update(one_cap=20, one=0.7, two=0.9, most=0.95, fade=10, wcap=5, wk=12)
