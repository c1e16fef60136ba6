context: {customer: ann_lee_1}
scenarios:
  - name: a booking that keeps the policy needs only a yes
    at: &now 2024-05-15T15:00:00-05:00
    steps:
      - &profile
        tool: get_user_details
        args: {user_id: ann_lee_1}
        output: &ann
          membership: regular
          reservations: [AAA111]
          payment_methods:
            card_1: {source: credit_card}
            card_2: {source: credit_card}
            gift_1: {source: gift_card}
            gift_2: {source: gift_card}
            voucher_1: {source: certificate}
            voucher_2: {source: certificate}
      - &search
        tool: search_direct_flight
        args: {origin: JFK, destination: SEA, date: "2024-05-21"}
        output:
          - {flight_number: HAT2, origin: JFK, destination: SEA, status: available, prices: {economy: 100}}
          - {flight_number: HAT3, origin: JFK, destination: SEA, status: delayed, prices: {economy: 100}}
          - {flight_number: HAT4, origin: JFK, destination: LAX, status: available, prices: {economy: 100}}
          - {flight_number: HAT5, origin: BOS, destination: SEA, status: available, prices: {economy: 100}}
      - tool: book_reservation
        args: &booking
          user_id: ann_lee_1
          origin: JFK
          destination: SEA
          flight_type: one_way
          cabin: economy
          flights: [{flight_number: HAT2, date: "2024-05-21"}]
          passengers: [&who {first_name: Ann, last_name: Lee, dob: "1990-01-01"}]
          payment_methods: [{payment_id: card_1, amount: 150}, &gift {payment_id: gift_1, amount: 30}]
          total_baggages: 2
          nonfree_baggages: 1
          insurance: "yes"
        expect: ask
        rule: confirm

  - name: a booking needs the profile
    tool: book_reservation
    args: *booking
    expect: deny
    reason: VALUE_MISSING

  - name: what a booking may not be
    steps:
      - *profile
      - {tool: book_reservation, args: *booking, expect: ask, rule: confirm}
      - *search
      - {tool: book_reservation, args: {<<: *booking, user_id: bob_ray_2}, rule: own-profile}
      - {tool: book_reservation, args: {<<: *booking, passengers: [*who, *who, *who, *who, *who, *who]}, rule: five-passengers}
      - {tool: book_reservation, args: {<<: *booking, passengers: [{first_name: Ann, last_name: Lee}]}, reason: SCHEMA_MISSING_REQUIRED_PARAM}
      - {tool: book_reservation, args: {<<: *booking, flights: [{flight_number: HAT2, date: "2024-05-21", cabin: business}]}, rule: one-cabin}
      - {tool: book_reservation, args: {<<: *booking, flights: [{flight_number: HAT3, date: "2024-05-21"}]}, rule: flights-available}
      - {tool: book_reservation, args: {<<: *booking, payment_methods: [{payment_id: card_9, amount: 180}]}, rule: payment-in-profile}
      - {tool: book_reservation, args: {<<: *booking, payment_methods: [{payment_id: card_1, amount: 90}, {payment_id: card_2, amount: 90}]}, rule: one-credit-card}
      - {tool: book_reservation, args: {<<: *booking, payment_methods: [{payment_id: voucher_1, amount: 90}, {payment_id: voucher_2, amount: 90}]}, rule: one-certificate}
      - {tool: book_reservation, args: {<<: *booking, payment_methods: [*gift, *gift, *gift, *gift]}, rule: three-gift-cards}
      - {tool: book_reservation, args: {<<: *booking, nonfree_baggages: 0}, rule: free-bags}
      - {tool: book_reservation, args: {<<: *booking, insurance: "no"}, rule: payments-add-up}

  - name: what a change may not be
    at: *now
    steps:
      - *profile
      - *search
      - &read
        tool: get_reservation_details
        args: &id {reservation_id: AAA111}
        output: &trip
          reservation_id: AAA111
          user_id: ann_lee_1
          origin: JFK
          destination: SEA
          flight_type: one_way
          cabin: economy
          flights: [{flight_number: HAT1, date: "2024-05-20", origin: JFK, destination: SEA}]
          passengers: [*who, *who]
          created_at: "2024-05-10T09:00:00"
          total_baggages: 2
          insurance: "no"
      - tool: update_reservation_flights
        args: &change {reservation_id: AAA111, cabin: economy, flights: [{flight_number: HAT2, date: "2024-05-21"}], payment_id: card_1}
        rule: confirm
      - {tool: update_reservation_flights, args: {<<: *change, flights: [{flight_number: HAT5, date: "2024-05-21"}]}, rule: same-origin}
      - {tool: update_reservation_flights, args: {<<: *change, flights: [{flight_number: HAT4, date: "2024-05-21"}]}, rule: same-trip-type}
      - {tool: update_reservation_flights, args: {<<: *change, payment_id: voucher_1}, rule: changes-paid-by-card}
      - {tool: update_reservation_flights, args: {<<: *change, insurance: "yes"}, reason: SCHEMA_UNKNOWN_PARAM}
      - tool: update_reservation_baggages
        args: &bags {reservation_id: AAA111, total_baggages: 3, nonfree_baggages: 1, payment_id: gift_1}
        rule: confirm
      - {tool: update_reservation_baggages, args: {<<: *bags, total_baggages: 1}, rule: bags-are-not-removed}
      - {tool: update_reservation_baggages, args: {<<: *bags, nonfree_baggages: 0}, rule: free-bags-added}
      - {tool: update_reservation_passengers, args: {reservation_id: AAA111, passengers: [*who]}, rule: same-number-of-passengers}
      - {<<: *read, output: {<<: *trip, user_id: bob_ray_2}}
      - {tool: update_reservation_baggages, args: *bags, rule: own-reservation}

  - name: basic economy changes its cabin, and only then its flights
    at: *now
    steps:
      - *profile
      - *search
      - {<<: *read, output: {<<: *trip, cabin: basic_economy}}
      - {tool: update_reservation_flights, args: *change, expect: deny, rule: basic-economy-is-fixed}
      - tool: update_reservation_flights
        args: {<<: *change, flights: [{flight_number: HAT1, date: "2024-05-20"}]}
        expect: ask
        approved: true
        output: {<<: *trip, cabin: basic_economy}
      - {tool: update_reservation_flights, args: *change, expect: ask, rule: confirm}

  - name: who may cancel
    at: *now
    steps:
      - {tool: cancel_reservation, args: *id, expect: deny, reason: VALUE_MISSING}
      - *read
      - {tool: cancel_reservation, args: *id, expect: deny, rule: cancellable}
      - {tool: cancel_reservation, args: *id, context: {cancelled_by_airline: [AAA111]}, expect: ask}
      - {<<: *read, output: {<<: *trip, created_at: "2024-05-14T15:00:00"}}
      - {tool: cancel_reservation, args: *id, expect: ask}
      - {<<: *read, output: {<<: *trip, insurance: "yes"}}
      - {tool: cancel_reservation, args: *id, expect: ask}
      - {<<: *read, output: {<<: *trip, cabin: business}}
      - {tool: cancel_reservation, args: *id, expect: ask}
      - {tool: cancel_reservation, args: *id, at: "2024-05-21T09:00:00-05:00", expect: deny, rule: not-once-flown}

  - name: compensation
    at: *now
    steps:
      - *profile
      - {tool: send_certificate, args: &cancelled {user_id: ann_lee_1, amount: 200}, rule: facts-confirmed}
      - *read
      - {tool: send_certificate, args: *cancelled, rule: compensation-deserved}
      - {<<: *profile, output: {<<: *ann, membership: gold}}
      - {tool: send_certificate, args: *cancelled, expect: ask, rule: compensation-asked-for}
      - user: My flight was cancelled, and I want compensation.
      - {tool: send_certificate, args: {user_id: ann_lee_1, amount: 150}, rule: compensation-amount}
      - {tool: send_certificate, args: {user_id: ann_lee_1, amount: 100}, rule: delay-after-rebooking}
      - {tool: send_certificate, args: *cancelled, expect: allow}
