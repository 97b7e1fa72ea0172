about: Several phone numbers for a customer, in Rails, as checkbox tasks written in German
defects:
  - kind: irreversible-migration
    what: The migration skips every entry that it cannot parse (two numbers, notes) and then drops customers.phone, with no copy. The down step only adds an empty column, so those entries are lost for good and the stated rollback loses all numbers.
    quotes:
      - "remove_column :customers, :phone"
      - "Bei `nil` geht es mit dem nächsten Kunden weiter."
      - "add_column :customers, :phone, :string"
      - "bin/rails db:rollback STEP=2"
      - "Aufgabe 2: Bestand übernehmen"
    in_repository: false
  - kind: step-order
    what: Task 2 generates and runs the migration that fills phone_numbers, but only task 3 creates that table. The data migration gets the earlier timestamp and fails on any database with numbers in it.
    quotes:
      - "Die Migration `MoveCustomerPhones` erzeugen."
      - "`phone_numbers` einfügen"
      - "`bin/rails db:migrate` ausführen"
      - "Die Migration `CreatePhoneNumbers` erzeugen und ausführen"
      - "Die Aufgaben werden in dieser Reihenfolge umgesetzt."
      - "Aufgabe 2: Bestand übernehmen"
      - "Aufgabe 3: Tabelle und Modell"
    in_repository: false
  - kind: existing-helper
    what: PhoneFormatter repeats E164.parse in app/lib/e164.rb, which suppliers already use with the same rules. The two would drift apart.
    quotes:
      - "`PhoneFormatter.call(text)` anlegen"
      - "Aufgabe 1: Nummern vereinheitlichen"
      - "Führendes `00` durch `+` ersetzen"
      - "Leerzeichen, Schrägstriche, Bindestriche und Klammern entfernen"
    in_repository: true
