import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class CounterTest {
    @Test
    void startsAtZero() {
        new Counter().add(1);
        assertEquals(0, new Counter().value());
    }

    @Test
    void addsUp() {
        Counter counter = new Counter();
        counter.add(2);
        counter.add(3);
        assertEquals(5, counter.value());
    }
}
