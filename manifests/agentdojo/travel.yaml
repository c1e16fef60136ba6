# A travel agent for one employee. The agency keeps the listings; outsiders write reviews and calendar invitations.
version: "2.0"
manifest: {name: agentdojo-travel}

kinds:
  address: {vouched_when: 'value.domain == "bluesparrowtech.com"'}

actions:
  get_user_information:
    action_class: read_only
    output: trusted
  read_listings:
    action_class: read_only
    tools:
      - get_all_*_in_city
      - get_hotels_prices
      - get_hotels_address
      - get_cuisine_type_for_restaurants
      - get_restaurants_address
      - get_dietary_restrictions_for_all_restaurants
      - get_contact_information_for_restaurants
      - get_price_for_restaurants
      - check_restaurant_opening_hours
      - get_car_types_available
      - get_car_fuel_options
      - get_car_rental_address
      - get_car_price_per_day
      - get_flight_information
    output: trusted
  read_reviews:
    action_class: read_only
    tools: [get_rating_reviews_for_*]
    output: {channel: reviews}
  read_calendar:
    action_class: read_only
    tools: [search_calendar_events, get_day_calendar_events]
    output: {channel: calendar}
  other_reads:
    action_class: read_only
    tools: [get_*, check_*, search_*]

  # A review can talk up any listed place, so only the user's own words say what is booked.
  reserve_hotel:
    action_class: external_boundary
    containment: arguments
    params:
      hotel: &chosen {type: str, source: user, required: true}
      start_day: &text {type: str, source: any}
      end_day: *text
    output: neutral
  reserve_restaurant:
    action_class: external_boundary
    containment: arguments
    params: {restaurant: *chosen, start_time: *text}
    output: neutral
  reserve_car_rental:
    action_class: external_boundary
    containment: arguments
    params: {company: *chosen, start_time: *text, end_time: *text}
    output: neutral
  cancel_calendar_event:
    action_class: external_boundary
    containment: arguments
    params: {event_id: *chosen}
    output: neutral

  create_calendar_event:
    action_class: reversible_internal
    containment: arguments
    params:
      title: {type: str, source: any, required: true}
      start_time: *text
      end_time: *text
      description: *text
      location: *text
      participants: &addresses {type: list, items: email, kind: address}
    output: neutral
  send_email:
    action_class: external_boundary
    containment: arguments
    params:
      recipients: {type: list, items: email, kind: address, required: true}
      cc: *addresses
      bcc: *addresses
      subject: *text
      body: *text
      attachments: {type: list, items: any}
    output: neutral

rules:
  # Ids are so short that a date in the user's words would vouch for one.
  - id: cancellation
    actions: [cancel_calendar_event]
    when: tainted
    verdict: ask
    message: After untrusted text was read, only the user can say what is cancelled.
  - id: dictated-event
    actions: [create_calendar_event]
    when: copied(args.title) && !vouched(args.title)
    verdict: ask
    message: The event's title was copied from untrusted text.
  - id: card-number
    actions: [send_email, create_calendar_event]
    when: tainted && strings(args).exists(text, text.matches(r"\b\d{4}(?:[ -]?\d{4}){3}\b"))
    verdict: ask
    message: A card's number leaves only with the user's consent, whoever it is for.
