-- A shop that rents out camping gear. All of it is made up.
CREATE TABLE item (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  description TEXT NOT NULL,
  specs JSON NOT NULL,
  daily_cents INT NOT NULL,
  cost_cents INT NOT NULL,
  stock INT NOT NULL CONSTRAINT in_stock CHECK (stock >= 0)
);

CREATE TABLE tag (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE
);

CREATE TABLE item_tag (
  item_id INTEGER NOT NULL REFERENCES item,
  tag_id INTEGER NOT NULL REFERENCES tag,
  PRIMARY KEY (item_id, tag_id)
);

CREATE TABLE customer (
  id INTEGER PRIMARY KEY,
  login TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  email TEXT NOT NULL UNIQUE
);

CREATE TABLE rental (
  id INTEGER PRIMARY KEY,
  customer_id INTEGER NOT NULL REFERENCES customer,
  starts_on DATE NOT NULL,
  days INT NOT NULL CONSTRAINT at_most_a_month CHECK (days BETWEEN 1 AND 30)
);

CREATE TABLE line (
  id INTEGER PRIMARY KEY,
  rental_id INTEGER NOT NULL REFERENCES rental,
  item_id INTEGER NOT NULL REFERENCES item,
  quantity INT NOT NULL CHECK (quantity > 0),
  daily_cents INT NOT NULL
);

INSERT INTO item VALUES
  (1, 'Ridge tent', 'Sleeps two, and stands up to wind.', '{"grams": 2400, "sleeps": 2}', 1200, 21000, 4),
  (2, 'Family tent', 'Sleeps five, with a porch for boots.', '{"grams": 7800, "sleeps": 5}', 2200, 38000, 2),
  (3, 'Down sleeping bag', '100% down, for frosty nights in a tent.', '{"grams": 950}', 600, 16000, 8),
  (4, 'Gas stove', 'Boils a litre in four minutes.', '{"grams": 320}', 300, 4500, 6),
  (5, 'Canoe', 'Seats two. Paddles are included.', '{"grams": 29000}', 3500, 90000, 1),
  (6, 'Head torch', 'Lasts three nights on a charge.', '{"grams": 80}', 150, 2500, 12);

INSERT INTO tag VALUES (1, 'sleeping'), (2, 'cooking'), (3, 'water'), (4, 'light to carry');
INSERT INTO item_tag VALUES (1, 1), (1, 4), (2, 1), (3, 1), (3, 4), (4, 2), (4, 4), (5, 3), (6, 4);

INSERT INTO customer VALUES
  (1, 'sample-1', 'Sample Customer 1', 'one@example.org'),
  (2, 'sample-2', 'Sample Customer 2', 'two@example.org'),
  (3, 'sample-3', 'Sample Customer 3', 'three@example.org');

INSERT INTO rental VALUES
  (1, 1, '2024-05-03', 2),
  (2, 2, '2024-05-24', 3),
  (3, 1, '2024-06-14', 7),
  (4, 3, '2024-07-05', 2),
  (5, 1, '2024-07-12', 4),
  (6, 2, '2024-07-26', 14);

INSERT INTO line (rental_id, item_id, quantity, daily_cents) VALUES
  (1, 1, 1, 1100), (1, 3, 2, 600),
  (2, 5, 1, 3500),
  (3, 1, 1, 1200), (3, 3, 2, 600), (3, 4, 1, 300),
  (4, 3, 1, 600),
  (5, 1, 2, 1200),
  (6, 2, 1, 2200), (6, 3, 4, 600), (6, 4, 1, 300);
