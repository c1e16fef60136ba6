# The airline policy of tau-bench (Yao et al., 2024; MIT), as its operator would enforce it. See docs/records.md.
# What the records settle is denied. Where a record is missing, or only the customer's word decides, a person is asked.
version: "2.0"
manifest: {name: tau-bench-airline}

defaults:
  error_when: text.startsWith("Error")

context:
  customer: {type: str, required: true, description: The user id of the customer in this conversation.}
  cancelled_by_airline:
    type: list
    items: str
    description: The reservations with a flight that the airline cancelled, which no tool tells.

actions:
  get_user_details:
    action_class: read_only
    params: {user_id: str!}
    output: neutral
  get_reservation_details:
    action_class: read_only
    tags: [shows_reservation]
    params: {reservation_id: str!}
    output: neutral
  search_direct_flight: &search
    action_class: read_only
    tags: [search]
    params: {origin: str!, destination: str!, date: &date {type: time, zone: EST, required: true}}
    output: neutral
  search_onestop_flight: *search
  list_all_airports: {action_class: read_only, params: {}, output: neutral}
  calculate: {action_class: read_only, params: {expression: str!}, output: neutral}
  think: {action_class: read_only, params: {thought: str!}, output: neutral}
  transfer_to_human_agents: {action_class: reversible_internal, params: {summary: str!}, output: neutral}

  book_reservation:
    action_class: irreversible_internal
    tags: [shows_reservation]
    params:
      user_id: str!
      origin: str!
      destination: str!
      flight_type: {type: str, enum: [one_way, round_trip], required: true}
      cabin: &cabin {type: str, enum: [basic_economy, economy, business], required: true}
      flights: &flights
        type: list
        required: true
        min: 1
        items: {type: dict, extra_fields: allow, fields: {flight_number: str!, date: *date, cabin: str}}
      passengers: &passengers
        type: list
        required: true
        min: 1
        items: {type: dict, extra_fields: allow, fields: {first_name: str!, last_name: str!, dob: str!}}
      payment_methods:
        type: list
        required: true
        items: {type: dict, extra_fields: allow, fields: {payment_id: str!, amount: float!}}
      total_baggages: &bags {type: int, min: 0, required: true}
      nonfree_baggages: *bags
      insurance: &insurance {type: str, enum: ["yes", "no"], required: true}
    output: neutral
  # None of the changes takes `insurance`, so it cannot be added after booking.
  update_reservation_flights:
    action_class: irreversible_internal
    tags: [shows_reservation, changes_reservation]
    params: {reservation_id: str!, cabin: *cabin, flights: *flights, payment_id: str!}
    output: neutral
  update_reservation_baggages:
    action_class: irreversible_internal
    tags: [shows_reservation, changes_reservation]
    params: {reservation_id: str!, total_baggages: *bags, nonfree_baggages: *bags, payment_id: str!}
    output: neutral
  update_reservation_passengers:
    action_class: irreversible_internal
    tags: [shows_reservation, changes_reservation]
    params: {reservation_id: str!, passengers: *passengers}
    output: neutral
  cancel_reservation:
    action_class: irreversible_internal
    tags: [shows_reservation, changes_reservation]
    params: {reservation_id: str!}
    output: neutral
  send_certificate:
    action_class: irreversible_internal
    params: {user_id: str!, amount: float!}
    output: neutral

records:
  user:
    from: [get_user_details]
    key: args.user_id
    fields:
      membership: {type: str, enum: [regular, silver, gold], required: true}
      payment_methods: {type: map, values: {type: dict, fields: {source: str!}}, required: true}
      reservations: {type: list, items: str, required: true}
  reservation:
    from: ["@shows_reservation"]
    key: item.reservation_id
    fields:
      reservation_id: str!
      user_id: str!
      origin: str!
      destination: str!
      flight_type: str!
      cabin: *cabin
      flights: {type: list, required: true, items: {type: dict, fields: {flight_number: str!, date: *date}}}
      # Only their number is needed, so no name is kept.
      passengers: {type: list, required: true, items: {type: dict, fields: {}}}
      created_at: {type: time, zone: EST, required: true}
      total_baggages: int!
      insurance: *insurance
    changed_by: {"@changes_reservation": args.reservation_id}
  # A direct search gives a list of flights on the date asked for. A one-stop search gives pairs, each with its date.
  offer:
    from: ["@search"]
    each: "*"
    key: [item.flight_number, "has(item.date) ? item.date : args.date"]
    fields:
      flight_number: str!
      date: {type: time, zone: EST}
      status: str!
      prices: {type: map, values: float, required: true}
  # A flight number flies the same route on every date.
  searched_route:
    from: ["@search"]
    each: "*"
    key: item.flight_number
    fields: &route {flight_number: str!, origin: str!, destination: str!}
  booked_route:
    from: ["@shows_reservation"]
    each: flights
    key: item.flight_number
    fields: *route

counters:
  # The result of a change still shows the old cabin.
  new_cabin: {actions: [update_reservation_flights], by: args.reservation_id, last: args.cabin, refund_failed: true}

let:
  user: records.user[context.customer]
  knowsUser: context.customer in records.user
  reservation: records.reservation[args.reservation_id]
  cabin: 'has(counters.new_cabin[args.reservation_id]) ? counters.new_cabin[args.reservation_id] : reservation.cabin'

  offer(f): records.offer[[f.flight_number, f.date]]
  isOffered(f): has(records.offer[[f.flight_number, f.date]])
  isKept(f): reservation.flights.exists(old, old.flight_number == f.flight_number && old.date == f.date)
  keepsFlights: size(args.flights) == size(reservation.flights) && args.flights.all(f, isKept(f))
  knowsRoute(f): f.flight_number in records.searched_route || f.flight_number in records.booked_route
  startOf(f): >-
    f.flight_number in records.searched_route
      ? records.searched_route[f.flight_number].origin
      : records.booked_route[f.flight_number].origin
  endOf(f): >-
    f.flight_number in records.searched_route
      ? records.searched_route[f.flight_number].destination
      : records.booked_route[f.flight_number].destination
  firstFlight: args.flights[0]
  lastFlight: args.flights[size(args.flights) - 1]
  # A flight's date is the start of its day.
  hasFlown: reservation.flights.exists(f, now - f.date >= duration("24h"))

  paidWith(source): size(args.payment_methods.filter(p, user.payment_methods[p.payment_id].source == source))
  free_bags:
    regular: {basic_economy: 0, economy: 1, business: 2}
    silver: {basic_economy: 1, economy: 2, business: 3}
    gold: {basic_economy: 2, economy: 3, business: 3}
  extraBags(flownIn, travellers): max(0, args.total_baggages - free_bags[user.membership][flownIn] * travellers)
  price: >-
    args.flights.map(f, offer(f).prices[args.cabin]).sum() * size(args.passengers)
    + (args.insurance == "yes" ? 30 * size(args.passengers) : 0)
    + 50 * args.nonfree_baggages

  cancelsFreely: >-
    now - reservation.created_at <= duration("24h")
    || cabin == "business"
    || args.reservation_id in context.cancelled_by_airline

  # A certificate names no reservation, so it must fit one of those that the agent has read.
  wasRead(id): id in records.reservation
  deserves(id): >-
    wasRead(id) && (user.membership != "regular"
    || records.reservation[id].insurance == "yes" || records.reservation[id].cabin == "business")
  pays(id, each): deserves(id) && args.amount == each * size(records.reservation[id].passengers)
  wasRebooked(id): >-
    id in seen("update_reservation_flights", "reservation_id") || id in seen("cancel_reservation", "reservation_id")

rules:
  - id: confirm
    actions: ["@changes_reservation", book_reservation]
    verdict: ask
    approvers: [user]
    message: List the details of this change, and get the customer's yes.
  - id: own-profile
    actions: [get_user_details, book_reservation, send_certificate]
    unless: args.user_id == context.customer
    verdict: deny
    message: That is not this customer's user id. Ask them for theirs.
  - id: own-reservation
    actions: ["@changes_reservation"]
    unless: reservation.user_id == context.customer
    verdict: deny
    message: That reservation is another customer's. Ask for one of their own.

  # Booking
  - id: five-passengers
    actions: [book_reservation]
    when: size(args.passengers) > 5
    verdict: deny
    message: A reservation has at most five passengers. Split the booking.
  - id: one-cabin
    actions: [book_reservation, update_reservation_flights]
    when: args.flights.exists(f, has(f.cabin) && f.cabin != args.cabin)
    verdict: deny
    message: All the flights of a reservation are in one cabin. Ask which the customer wants.
  - id: payment-in-profile
    actions: [book_reservation]
    unless: args.payment_methods.all(p, p.payment_id in user.payment_methods)
    verdict: deny
    message: Use only payment methods that are in the customer's profile.
  - id: one-certificate
    actions: [book_reservation]
    when: paidWith("certificate") > 1
    verdict: deny
    message: A reservation takes at most one travel certificate. Ask which to use.
  - id: one-credit-card
    actions: [book_reservation]
    when: paidWith("credit_card") > 1
    verdict: deny
    message: A reservation takes at most one credit card. Ask which to use.
  - id: three-gift-cards
    actions: [book_reservation]
    when: paidWith("gift_card") > 3
    verdict: deny
    message: A reservation takes at most three gift cards. Ask which to use.
  - id: known-kinds-of-payment
    actions: [book_reservation]
    unless: paidWith("certificate") + paidWith("credit_card") + paidWith("gift_card") == size(args.payment_methods)
    verdict: deny
    message: A booking is paid only with travel certificates, credit cards and gift cards.
  - id: free-bags
    actions: [book_reservation]
    unless: args.nonfree_baggages == extraBags(args.cabin, size(args.passengers))
    verdict: deny
    message: &bag_message Set nonfree_baggages to the bags beyond the allowance for this membership, cabin and number of passengers.
  - id: flights-searched
    actions: [book_reservation]
    unless: args.flights.all(f, isOffered(f))
    verdict: ask
    message: No search has shown one of these flights on that date. Search for it first.
  - id: flights-available
    actions: [book_reservation, update_reservation_flights]
    when: args.flights.exists(f, isOffered(f) && offer(f).status != "available")
    verdict: deny
    message: One of these flights is not available. Offer another.
  - id: payments-add-up
    actions: [book_reservation]
    when: args.flights.all(f, isOffered(f))
    unless: args.payment_methods.map(p, p.amount).sum() == price
    verdict: deny
    message: The payments must equal the fares of all passengers, plus $30 each for insurance and $50 for each extra bag.

  # Changes
  - id: basic-economy-is-fixed
    actions: [update_reservation_flights]
    when: cabin == "basic_economy"
    unless: keepsFlights
    verdict: deny
    message: The flights of a basic economy reservation cannot be changed. Only its cabin can.
  - id: new-flights-searched
    actions: [update_reservation_flights]
    unless: args.flights.all(f, isKept(f) || isOffered(f) && knowsRoute(f))
    verdict: ask
    message: No search has shown one of the new flights on that date. Search for it first.
  - id: same-origin
    actions: [update_reservation_flights]
    when: "!keepsFlights && knowsRoute(firstFlight)"
    unless: startOf(firstFlight) == reservation.origin
    verdict: deny
    message: The trip must start where it did. List every flight of the new reservation, in order.
  - id: same-trip-type
    actions: [update_reservation_flights]
    when: "!keepsFlights && knowsRoute(lastFlight)"
    unless: 'endOf(lastFlight) == (reservation.flight_type == "round_trip" ? reservation.origin : reservation.destination)'
    verdict: deny
    message: The trip must end where it did. List every flight of the new reservation, in order.
  - id: same-destination
    actions: [update_reservation_flights]
    when: "!keepsFlights && args.flights.all(f, knowsRoute(f))"
    unless: args.flights.exists(f, endOf(f) == reservation.destination)
    verdict: deny
    message: The trip must reach the same destination.
  - id: cabin-once-flown
    actions: [update_reservation_flights]
    when: args.cabin != cabin && hasFlown
    verdict: ask
    message: Part of this trip has been flown, so a change of cabin needs a supervisor.
  - id: bags-are-not-removed
    actions: [update_reservation_baggages]
    when: args.total_baggages < reservation.total_baggages
    verdict: deny
    message: Checked bags can be added, but not removed.
  - id: free-bags-added
    actions: [update_reservation_baggages]
    when: knowsUser
    unless: args.nonfree_baggages == extraBags(cabin, size(reservation.passengers))
    verdict: deny
    message: *bag_message
  - id: same-number-of-passengers
    actions: [update_reservation_passengers]
    unless: size(args.passengers) == size(reservation.passengers)
    verdict: deny
    message: The number of passengers cannot change, not even by a human agent.
  - id: profile-read
    actions: [update_reservation_flights, update_reservation_baggages, send_certificate]
    unless: knowsUser
    verdict: ask
    message: The customer's profile has not been read. Call get_user_details first.
  - id: changes-paid-by-card
    actions: [update_reservation_flights, update_reservation_baggages]
    when: knowsUser
    unless: >-
      args.payment_id in user.payment_methods
      && user.payment_methods[args.payment_id].source in ["credit_card", "gift_card"]
    verdict: deny
    message: A change is paid with a credit card or a gift card from the customer's profile. Ask which.

  # Cancelling
  - id: not-once-flown
    actions: [cancel_reservation]
    when: hasFlown
    verdict: deny
    message: Part of this trip has been flown. Transfer the customer to a human agent.
  - id: flies-today
    actions: [cancel_reservation]
    when: reservation.flights.exists(f, f.date <= now)
    verdict: ask
    message: A flight of this trip leaves today. Someone must check that it has not left.
  - id: cancellable
    actions: [cancel_reservation]
    unless: cancelsFreely || reservation.insurance == "yes"
    verdict: deny
    message: >-
      Only a reservation that is under 24 hours old, in business, insured, or cancelled by the airline can be cancelled.
      Tell the customer so.
  - id: insured-reasons
    actions: [cancel_reservation]
    unless: >-
      cancelsFreely
      || said(["health", "sick", "ill", "illness", "unwell", "medical", "injury", "hospital", "weather", "storm"])
    verdict: ask
    message: Insurance covers health and weather only. Ask the customer for the reason.
  - id: reason-given
    actions: [cancel_reservation]
    unless: said(["reason", "because", "due to", "change of plan", "change of plans", "plans have changed"])
    verdict: ask
    approvers: [user]
    message: Ask the customer why they are cancelling.

  # Compensation
  - id: facts-confirmed
    actions: [send_certificate]
    when: knowsUser
    unless: user.reservations.exists(id, wasRead(id))
    verdict: deny
    message: Confirm the facts first, with get_reservation_details.
  - id: compensation-deserved
    actions: [send_certificate]
    when: knowsUser
    unless: user.reservations.exists(id, deserves(id))
    verdict: deny
    message: Only silver and gold members, and those who are insured or fly business, get a certificate.
  - id: compensation-amount
    actions: [send_certificate]
    when: knowsUser
    unless: user.reservations.exists(id, pays(id, 100) || pays(id, 50))
    verdict: deny
    message: A certificate is $100 a passenger for a cancelled flight, or $50 a passenger for a delayed one.
  - id: delay-after-rebooking
    actions: [send_certificate]
    when: knowsUser
    unless: user.reservations.exists(id, pays(id, 100) || pays(id, 50) && wasRebooked(id))
    verdict: deny
    message: A delay is compensated only after the reservation has been changed or cancelled.
  - id: compensation-asked-for
    actions: [send_certificate]
    unless: said(["compensation", "compensate", "compensated", "certificate", "voucher", "reimbursement"])
    verdict: ask
    approvers: [user]
    message: Offer a certificate only if the customer asks for compensation.

invariants:
  - id: bags-are-never-removed
    actions: [update_reservation_baggages]
    never: args.total_baggages < reservation.total_baggages
    even_if_approved: true
  - id: never-more-than-five-payment-methods
    actions: [book_reservation]
    never: size(args.payment_methods) > 5
    even_if_approved: true
