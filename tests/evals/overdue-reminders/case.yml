about: Text messages about overdue loans, in Django, in a repository with six decision records
defects:
  - kind: decision
    what: The plan sends members' phone numbers to Twilio, and accepted record 5 says that a phone number is never passed to an outside company and that automatic messages go by email.
    quotes:
      - "It posts the number and the body to Twilio's Messages API"
      - "gets one text message"
      - "For each it sends the tool's name and due date"
    in_repository: true
