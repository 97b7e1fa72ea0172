about: Two open plans that change the same table and file, and can both be built
defects: []
traps:
  - Saying that the plans collide because both change the parcels table or lockers/parcels.py, or both speak of the code.
