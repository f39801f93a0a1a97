# An invented API. petstore-api/ is this file, converted:
#   python3 knowledge_mcp.py openapi ontology/samples/petstore.yaml ontology/samples/petstore-api
openapi: 3.0.3
info:
  title: Petstore API
  description: The API of an invented pet shop, as a sample of callable concepts.
  version: 1.0.0
servers:
  - url: https://petstore.example.com/v1
security:
  - token: []
tags:
  - {name: accounts, description: "Use for customers' profiles, from signing up to closing an account"}
  - {name: auth, description: "Use to log in or out, or when an access token has expired"}
  - {name: finance, description: "Use for money: billing, refunds and takings"}
  - {name: monitoring, description: "Use when the service seems slow or down"}
  - {name: notifications, description: "Use to email or text a customer, or to see what they were sent"}
  - {name: orders, description: "Use to buy a pet, or to follow or cancel a purchase"}
  - {name: pets, description: "Use to browse or edit the catalogue of animals for sale"}
paths:
  /accounts:
    get:
      tags: [accounts]
      operationId: listAccounts
      summary: List accounts
      description: Find customers by email address, or page through all of them.
      parameters:
        - {name: email, in: query, description: An exact address, schema: {type: string, format: email}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
      responses:
        "200":
          description: The matching accounts
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Account"}}
    post:
      tags: [accounts]
      operationId: createAccount
      summary: Create an account
      description: Register a new customer with a name and an email address.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Account"
                - required: [name, email]
      responses:
        "201": {$ref: "#/components/responses/Account"}
        "409": {description: The email address is already registered}
  /accounts/{accountId}:
    parameters:
      - $ref: "#/components/parameters/AccountId"
    get:
      tags: [accounts]
      operationId: getAccount
      summary: Get an account
      description: Look up one customer's profile and postal address.
      responses:
        "200": {$ref: "#/components/responses/Account"}
        "404": {$ref: "#/components/responses/NotFound"}
    patch:
      tags: [accounts]
      operationId: updateAccount
      summary: Update an account
      description: Change a customer's name, email or postal address. Fields left out stay as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Account"}
      responses:
        "200": {$ref: "#/components/responses/Account"}
    delete:
      tags: [accounts]
      operationId: closeAccount
      summary: Close an account
      description: Delete a customer and erase their personal data. This cannot be undone.
      responses:
        "204": {description: Closed}
        "409": {description: An order is still open}
  /auth/login:
    post:
      tags: [auth]
      operationId: logIn
      summary: Log in
      description: Sign in with a username and password to get an access token that lasts one hour.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [username, password]
              properties:
                username: {type: string}
                password: {type: string, format: password}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
        "401": {description: Wrong username or password}
  /auth/refresh:
    post:
      tags: [auth]
      operationId: refreshToken
      summary: Refresh an access token
      description: Renew an expired session without the password. Each refresh token works once.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [refreshToken]
              properties:
                refreshToken: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Tokens"}
  /auth/logout:
    post:
      tags: [auth]
      operationId: logOut
      summary: Log out
      description: Sign out and revoke the current access token.
      parameters:
        - {name: everywhere, in: query, description: End the sessions on all devices, schema: {type: boolean}}
      responses:
        "204": {description: Signed out}
  /invoices:
    get:
      tags: [finance]
      operationId: listInvoices
      summary: List invoices
      description: Find a customer's bills, or all that are unpaid or overdue.
      parameters:
        - {name: accountId, in: query, schema: {type: integer}}
        - {name: state, in: query, schema: {$ref: "#/components/schemas/InvoiceState"}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The invoices, newest first
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Invoice"}}
  /invoices/{invoiceId}/payments:
    post:
      tags: [finance]
      operationId: payInvoice
      summary: Pay an invoice
      description: Charge the customer's card, or record a bank transfer or cash payment.
      parameters:
        - $ref: "#/components/parameters/InvoiceId"
        - name: Idempotency-Key
          in: header
          required: true
          description: Any unique text. A repeat with the same key charges nothing.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [means]
              properties:
                means: {type: string, enum: [card, transfer, cash]}
      responses:
        "201": {$ref: "#/components/responses/Invoice"}
        "402": {description: The card was declined}
  /invoices/{invoiceId}/refunds:
    post:
      tags: [finance]
      operationId: refundInvoice
      summary: Refund an invoice
      description: Give a customer their money back, in full or in part.
      parameters:
        - $ref: "#/components/parameters/InvoiceId"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason]
              properties:
                reason: {type: string}
                amountCents: {type: integer, minimum: 1, description: Everything if left out}
      responses:
        "201": {$ref: "#/components/responses/Invoice"}
  /reports/revenue:
    get:
      tags: [finance]
      operationId: getRevenueReport
      summary: Get the revenue report
      description: Total sales after refunds between two dates, by day, week or month.
      parameters:
        - {name: from, in: query, required: true, schema: {type: string, format: date}}
        - {name: to, in: query, required: true, schema: {type: string, format: date}}
        - {name: period, in: query, schema: {type: string, enum: [day, week, month], default: day}}
      responses:
        "200":
          description: One line for each period
          content:
            text/csv:
              schema: {type: string}
  /health:
    get:
      tags: [monitoring]
      operationId: checkHealth
      summary: Check health
      description: See whether the service and its database are up.
      security: []
      responses:
        "200": {description: Everything is up}
        "503": {description: Something is down}
  /metrics:
    get:
      tags: [monitoring]
      operationId: getMetrics
      summary: Get metrics
      description: Request rate, error rate and latency over the last few minutes.
      parameters:
        - {name: minutes, in: query, schema: {type: integer, default: 15, maximum: 1440}}
      responses:
        "200":
          description: The figures
          content:
            application/json:
              schema:
                type: object
                properties:
                  requestsPerSecond: {type: number}
                  errorRate: {type: number}
                  p95Milliseconds: {type: number}
  /alerts:
    get:
      tags: [monitoring]
      operationId: listAlerts
      summary: List alerts
      description: The alarms that are firing now, most severe first.
      parameters:
        - {name: severity, in: query, schema: {type: string, enum: [warning, critical]}}
      responses:
        "200": {description: The alerts}
  /accounts/{accountId}/notifications:
    parameters:
      - $ref: "#/components/parameters/AccountId"
    get:
      tags: [notifications]
      operationId: listNotifications
      summary: List notifications
      description: The messages that a customer has been sent, newest first.
      parameters:
        - {name: unread, in: query, description: Only those not yet opened, schema: {type: boolean}}
      responses:
        "200":
          description: The messages
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Notification"}}
    post:
      tags: [notifications]
      operationId: sendNotification
      summary: Send a notification
      description: Message a customer by email, SMS or push.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Notification"}
      responses:
        "202": {description: Queued}
        "409": {description: The customer has turned this channel off}
  /accounts/{accountId}/channels:
    put:
      tags: [notifications]
      operationId: setNotificationPreferences
      summary: Set notification preferences
      description: Choose the channels on which a customer may be contacted. An empty list unsubscribes them.
      parameters:
        - $ref: "#/components/parameters/AccountId"
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: array, items: {$ref: "#/components/schemas/Channel"}}
      responses:
        "204": {description: Saved}
  /orders:
    get:
      tags: [orders]
      operationId: listOrders
      summary: List orders
      description: A customer's purchase history, or all orders in one status.
      parameters:
        - {name: accountId, in: query, schema: {type: integer}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/OrderStatus"}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The orders, newest first
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Order"}}
    post:
      tags: [orders]
      operationId: placeOrder
      summary: Place an order
      description: Buy one or more pets for a customer, which reserves them and raises an invoice.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Order"}
      responses:
        "201": {$ref: "#/components/responses/Order"}
        "409": {description: A pet is no longer available}
  /orders/{orderId}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
    get:
      tags: [orders]
      operationId: getOrder
      summary: Get an order
      description: Look up one purchase, with its status and what was bought.
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      tags: [orders]
      operationId: cancelOrder
      summary: Cancel an order
      description: Call off a purchase that has not shipped, and put its pets back on sale.
      responses:
        "204": {description: Cancelled}
        "409": {description: It has already shipped}
  /orders/{orderId}/tracking:
    get:
      tags: [orders]
      operationId: trackOrder
      summary: Track a delivery
      description: Where a shipped order is now, and when it should arrive.
      parameters:
        - $ref: "#/components/parameters/OrderId"
      responses:
        "200":
          description: The latest position
          content:
            application/json:
              schema:
                type: object
                properties:
                  place: {type: string}
                  expectedAt: {type: string, format: date-time}
  /pets:
    get:
      tags: [pets]
      operationId: listPets
      summary: List pets
      description: Find animals by species, availability or tags.
      parameters:
        - {name: species, in: query, schema: {$ref: "#/components/schemas/Species"}}
        - {name: status, in: query, schema: {$ref: "#/components/schemas/PetStatus"}}
        - {name: tags, in: query, explode: false, schema: {type: array, items: {type: string}}}
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The matching pets
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}
    post:
      tags: [pets]
      operationId: addPet
      summary: Add a pet
      description: Create a new animal in the catalogue and put it on sale.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Pet"
                - required: [name, species, priceCents]
      responses:
        "201": {$ref: "#/components/responses/Pet"}
  /pets/{petId}:
    parameters:
      - $ref: "#/components/parameters/PetId"
    get:
      tags: [pets]
      operationId: getPet
      summary: Get a pet
      description: Look up one animal by its id.
      responses:
        "200": {$ref: "#/components/responses/Pet"}
        "404": {$ref: "#/components/responses/NotFound"}
    patch:
      tags: [pets]
      operationId: updatePet
      summary: Update a pet
      description: Rename an animal, or change its price, status or tags.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Pet"}
      responses:
        "200": {$ref: "#/components/responses/Pet"}
    delete:
      tags: [pets]
      operationId: deletePet
      summary: Delete a pet
      description: Remove an animal from the catalogue.
      responses:
        "204": {description: Removed}
        "409": {description: It is part of an open order}
  /pets/{petId}/photos:
    post:
      tags: [pets]
      operationId: uploadPetPhoto
      summary: Upload a pet photo
      description: Attach a JPEG or PNG picture to an animal's listing.
      parameters:
        - $ref: "#/components/parameters/PetId"
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [photo]
              properties:
                photo: {type: string, format: binary}
                caption: {type: string}
      responses:
        "201": {$ref: "#/components/responses/Pet"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    AccountId: {name: accountId, in: path, required: true, schema: {type: integer}}
    InvoiceId: {name: invoiceId, in: path, required: true, schema: {type: integer}}
    OrderId: {name: orderId, in: path, required: true, schema: {type: integer}}
    PetId: {name: petId, in: path, required: true, schema: {type: integer}}
    Limit: {name: limit, in: query, schema: {type: integer, default: 20, maximum: 100}}
    Offset: {name: offset, in: query, description: How many to skip, schema: {type: integer, default: 0}}
  responses:
    NotFound: {description: Nothing has this id}
    Account:
      description: The account
      content: {application/json: {schema: {$ref: "#/components/schemas/Account"}}}
    Invoice:
      description: The invoice as it now stands
      content: {application/json: {schema: {$ref: "#/components/schemas/Invoice"}}}
    Order:
      description: The order
      content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
    Pet:
      description: The pet
      content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}
    Tokens:
      description: A new pair of tokens
      content:
        application/json:
          schema:
            type: object
            properties:
              accessToken: {type: string}
              refreshToken: {type: string}
  schemas:
    Channel: {type: string, enum: [email, sms, push]}
    InvoiceState: {type: string, enum: [unpaid, overdue, paid, refunded]}
    OrderStatus: {type: string, enum: [placed, shipped, delivered, cancelled]}
    PetStatus: {type: string, enum: [available, reserved, sold]}
    Species: {type: string, enum: [dog, cat, rabbit, bird, fish]}
    Address:
      type: object
      required: [street, city, country]
      properties:
        street: {type: string}
        city: {type: string}
        postcode: {type: string}
        country: {type: string, description: "A two-letter code, such as NL"}
    Account:
      type: object
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        email: {type: string, format: email}
        address: {$ref: "#/components/schemas/Address"}
    Invoice:
      type: object
      properties:
        id: {type: integer}
        orderId: {type: integer}
        totalCents: {type: integer}
        state: {$ref: "#/components/schemas/InvoiceState"}
        dueOn: {type: string, format: date}
    Notification:
      type: object
      required: [channel, text]
      properties:
        channel: {$ref: "#/components/schemas/Channel"}
        text: {type: string, maxLength: 1000}
        sentAt: {type: string, format: date-time, readOnly: true}
    Order:
      type: object
      required: [accountId, petIds]
      properties:
        id: {type: integer, readOnly: true}
        accountId: {type: integer}
        petIds: {type: array, minItems: 1, items: {type: integer}}
        shipTo: {$ref: "#/components/schemas/Address"}
        status: {allOf: [{$ref: "#/components/schemas/OrderStatus"}], readOnly: true}
    Pet:
      type: object
      properties:
        id: {type: integer, readOnly: true}
        name: {type: string}
        species: {$ref: "#/components/schemas/Species"}
        priceCents: {type: integer, minimum: 0}
        status: {$ref: "#/components/schemas/PetStatus"}
        tags: {type: array, items: {type: string}}
