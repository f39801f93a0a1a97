-- Net revenue by month, in euros: goods after discounts and refunds, without VAT or shipping.
SELECT
  DATE_TRUNC(DATE(o.paid_at), MONTH) AS month,
  ROUND(SUM((i.net_cents - i.refunded_cents) / (1 + i.vat_rate)) / 100, 2) AS net_revenue_eur
FROM shop.orders AS o
JOIN shop.order_items AS i USING (order_id)
WHERE o.paid_at IS NOT NULL
  AND o.status != 'cancelled'
  AND NOT o.is_test
  AND NOT STARTS_WITH(i.sku, 'GIFT-')
GROUP BY month
ORDER BY month;
