sources:
  shop: {url: shop.db, writable: true}

# Two keys stand in for logins. A real shop would name its issuer under jwt.
auth:
  keys:
    - {key: "${CUSTOMER_KEY}", role: customer, claims: {sub: visitor}}
    - {key: "${STAFF_KEY}", role: staff}

roles:
  customer:
    tables:
      shop.item:
        columns: [id, name, description, specs, daily_cents, stock]
        write: {update: [stock]}
      shop.tag: {}
      shop.item_tag: {}
      shop.customer:
        rows: "login = :sub"
        write: {insert: [name, email], update: [name, email], set: {login: ":sub"}}
      shop.rental:
        rows: "customer_id IN (SELECT id FROM shop.customer WHERE login = :sub)"
        write: {insert: [customer_id, starts_on, days]}
      shop.line:
        rows: "rental_id IN (SELECT r.id FROM shop.rental r JOIN shop.customer c ON c.id = r.customer_id WHERE c.login = :sub)"
        write:
          insert: [rental_id, item_id, quantity, daily_cents]
          # Customers do not set their own prices.
          rows: "EXISTS (SELECT 1 FROM shop.item i WHERE i.id = line.item_id AND i.daily_cents = line.daily_cents)"
  staff:
    tables: [shop.*]
