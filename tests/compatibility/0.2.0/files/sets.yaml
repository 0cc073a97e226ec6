sets:
  - set: picnic-L1-full
    hash: turboshake
  - spec: biscuit128s:hypercube=false
